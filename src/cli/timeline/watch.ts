import { watchRaft, type Change, type Watch } from '../../inspect/raft/watch.ts';
import { UsageError } from '../../model/errors.ts';
import { plural, printable } from '../../model/words.ts';
import { print, printAs } from '../output.ts';
import { showSeconds } from './show.ts';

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
  const showChange = ({ seconds, summary }: Change): void =>
    void print(`${showSeconds(seconds).padStart(8)}  ${printable(summary)}\n`);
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

function watchVerdict({ convergedSeconds, objectiveSeconds, met, polls }: Watch): string {
  const objective = `the objective of ${showSeconds(objectiveSeconds)}`;
  if (convergedSeconds === null) return `Not converged after ${plural(polls, 'poll')}: ${objective} is missed.`;
  const atOnce = polls === 1 ? ' It had converged by the first poll, so this is an upper bound.' : '';
  return `Converged after ${showSeconds(convergedSeconds)}: ${objective} is ${met ? 'met' : 'missed'}.${atOnce}`;
}
