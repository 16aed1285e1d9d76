import { UsageError } from '../../model/errors.ts';
import { changeLine, watchVerdict } from '../../timeline/raft/text.ts';
import { watchRaft, type StatusChange } from '../../timeline/raft/watch.ts';
import { print, printAs } from '../output.ts';

export interface WatchFlags {
  format: 'text' | 'json';
  objective: number;
  interval: number;
  timeout?: number;
  commandTimeout: number;
  allPeers?: boolean;
}

export async function runWatch(command: string[], flags: WatchFlags): Promise<void> {
  const { format, objective, timeout = 4 * objective } = flags;
  if (timeout < objective) throw new UsageError('--timeout is shorter than --objective.');
  const showChange = (change: StatusChange): void => void print(`${changeLine(change)}\n`);
  const watch = await watchRaft(command, {
    objectiveMs: objective,
    intervalMs: flags.interval,
    timeoutMs: timeout,
    commandTimeoutMs: flags.commandTimeout,
    allPeers: flags.allPeers,
    onChange: format === 'text' ? showChange : undefined,
  });
  if (!watch.met) process.exitCode = 1;
  await printAs(format, watch, () => [watchVerdict(watch)]);
}
