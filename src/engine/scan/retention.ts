// Every log leaves a few kilobytes behind. Past tens of thousands of logs that would not fit, so the oldest give way.
import { compareText } from '../../model/collections.ts';
import type { Problem } from '../../model/evidence.ts';
import { formatCount } from '../../model/words.ts';
import type { ScannedLog } from './harvest.ts';
import { countWaiting } from './waiting-lines.ts';

export const MOST_EPISODES_OF_A_SIGNAL = 15_000;
const MOST_LINES = 100_000;
const MOST_TAILS = 20_000;
const SHED_EVERY = 50_000;

export interface Sheddable extends ScannedLog {
  errors: NonNullable<ScannedLog['errors']>;
  waiting: NonNullable<ScannedLog['waiting']>;
  tailBytes: Buffer | undefined;
}

export class Retention {
  private holding: Sheddable[] = [];
  private added = 0;
  private shedAny = false;

  constructor(private readonly problems: Problem[]) {}

  /** Takes a log that has been read to its end. */
  add(log: Sheddable): void {
    this.holding.push(log);
    this.added += 1 + heldBy(log);
    if (this.added > SHED_EVERY) this.shed();
  }

  /** What is left after a last call is the same in whatever order the logs came. */
  shed(): void {
    const newestFirst = this.holding.sort(
      (a, b) => (b.end ?? 0) - (a.end ?? 0) || compareText(a.source.file, b.source.file),
    );
    const episodes = new Map<string, number>();
    const count = (signal: string): number => episodes.set(signal, (episodes.get(signal) ?? 0) + 1).get(signal)!;
    let [lines, tails, dropped] = [0, 0, false];
    for (const log of newestFirst) {
      const before = heldBy(log);
      log.episodes = log.episodes.filter(({ signal }) => count(signal) <= MOST_EPISODES_OF_A_SIGNAL);
      lines += log.errors.length + countWaiting(log.waiting);
      if (lines > MOST_LINES) [log.errors, log.waiting] = [[], []];
      if (log.tailBytes && ++tails > MOST_TAILS) log.tailBytes = undefined;
      dropped ||= before > heldBy(log);
    }
    this.holding = newestFirst.filter((log) => heldBy(log) > 0 || log.tailBytes);
    this.added = 0;
    if (!dropped || this.shedAny) return;
    this.shedAny = true;
    const kept = `${formatCount(MOST_EPISODES_OF_A_SIGNAL)} episodes of each message and ${formatCount(MOST_LINES)} other lines`;
    this.problems.push({
      file: '',
      reason: `The logs hold too much to keep; ${kept} were kept, from the logs that end last.`,
    });
  }
}

function heldBy({ episodes, errors, waiting }: Sheddable): number {
  return episodes.length + errors.length + countWaiting(waiting);
}
