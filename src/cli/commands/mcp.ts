import type { Command } from 'commander';
import type { McpFlags } from '../actions/mcp.ts';
import { limitOption, liveOptions, withExamples } from '../options.ts';

export function addMcpCommand(program: Command): void {
  const command = program
    .command('mcp')
    .description('give an AI assistant read-only tools for these paths, over MCP on standard input and output')
    .argument('[path...]', "the bundles, logs or folders that it may read (default: the client's roots)")
    .option('--live', 'also let it read the running cluster that kubectl would talk to')
    .option('-n, --namespace <name>', "with --live: only this namespace, the platform's own, and what has none")
    .option('--store <store>', 'a CI store to search as well: a folder or clickhouse://HOST:PORT/DATABASE')
    .addOption(limitOption())
    .action(async (paths: string[], flags: McpFlags) => (await import('../actions/mcp.ts')).runMcp(paths, flags));
  for (const option of liveOptions()) command.addOption(option);
  withExamples(
    command,
    'faultline mcp --live --context prod',
    'faultline mcp must-gather/',
    'faultline mcp ~/support-cases --store ~/ci-runs',
  );
}
