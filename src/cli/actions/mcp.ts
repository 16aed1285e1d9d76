import { finished } from 'node:stream/promises';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { xdgFolders } from '../../browse/index.ts';
import { openStore } from '../../fleet/store/open.ts';
import { UsageError } from '../../model/errors.ts';
import type { Limits } from '../../model/limits.ts';
import { LiveCluster } from '../../server/mcp/incident.ts';
import { Roots, withHome } from '../../server/mcp/roots.ts';
import { createMcpServer } from '../../server/mcp/server.ts';
import type { LiveFlags } from '../collecting.ts';
import { refuseStrayLiveOptions } from '../options.ts';
import { warn } from '../output.ts';

export interface McpFlags extends LiveFlags {
  live?: boolean;
  store?: string;
  limit?: Limits;
}

/** Standard output carries the protocol, so nothing here may print. */
export async function runMcp(paths: string[], flags: McpFlags): Promise<void> {
  refuseStrayLiveOptions(flags);
  if (flags.namespace && !flags.live) throw new UsageError('--namespace applies only with --live.');
  const isTold = paths.length > 0 || flags.store !== undefined || flags.live;
  const roots = isTold ? new Roots(paths) : undefined;
  const location = isTold ? flags.store : process.env.FAULTLINE_STORE;
  const store = location ? await openStore(withHome(location)) : undefined;
  const kubeconfig = flags.kubeconfig && withHome(flags.kubeconfig);
  const live = flags.live ? new LiveCluster({ ...flags, kubeconfig }) : undefined;
  const server = createMcpServer({ roots, live, store }, { limits: flags.limit, cache: xdgFolders(process.env).cache });
  server.server.onerror = (error) => warn(`a message could not be handled: ${error.message.split('\n', 1)[0]}`);
  await server.connect(new StdioServerTransport());
  if (process.stdin.isTTY)
    warn('waiting for an MCP client on standard input; this command is meant to be started by one.');
  await finished(process.stdin, { writable: false });
  // Calls that are under way are still answered.
  process.once('beforeExit', () => void store?.close());
}
