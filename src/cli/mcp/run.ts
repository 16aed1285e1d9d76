import { finished } from 'node:stream/promises';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { openStore } from '../../fleet/store/open.ts';
import { xdgFolders } from '../../inspect/browse/index.ts';
import { UsageError } from '../../model/errors.ts';
import type { Limits } from '../../model/limits.ts';
import { Roots } from '../../server/mcp/roots.ts';
import { createMcpServer } from '../../server/mcp/server.ts';
import { warn } from '../output.ts';

export interface McpFlags {
  store?: string;
  limit?: Limits;
}

/** Standard output carries the protocol, so nothing here may print. */
export async function runMcp(paths: string[], flags: McpFlags): Promise<void> {
  if (paths.length === 0 && !flags.store) throw new UsageError('give the paths that may be read, or --store.');
  const roots = new Roots(paths);
  const store = flags.store ? await openStore(flags.store) : undefined;
  const server = createMcpServer(roots, store, { limits: flags.limit, cache: xdgFolders(process.env).cache });
  server.server.onerror = (error) => warn(`a message could not be handled: ${error.message.split('\n', 1)[0]}`);
  await server.connect(new StdioServerTransport());
  if (process.stdin.isTTY)
    warn('waiting for an MCP client on standard input; this command is meant to be started by one.');
  await finished(process.stdin, { writable: false });
  // Calls that are under way are still answered.
  process.once('beforeExit', () => void store?.close());
}
