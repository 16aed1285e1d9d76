import type { Filter } from '../../engine/filter.ts';
import type { ScanOptions } from '../../engine/scan/scan.ts';
import { UsageError } from '../../model/errors.ts';
import type { Limits } from '../../model/limits.ts';
import { plural } from '../../model/words.ts';
import { Screen } from '../../report/text-layout.ts';
import { raft } from '../../timeline/raft/raft.ts';
import { raftText } from '../../timeline/raft/text.ts';
import type { ResultHeader } from '../../timeline/result.ts';
import { timelineText } from '../../timeline/text.ts';
import { timeline } from '../../timeline/timeline.ts';
import { traceAllPods } from '../../timeline/trace/all-pods.ts';
import { allPodsText, traceText } from '../../timeline/trace/text.ts';
import { trace, type TraceKind } from '../../timeline/trace/trace.ts';
import { printAs, terminalWidth, usesColour, warn } from '../output.ts';
import { withScanProgress } from '../progress.ts';

interface Flags extends Filter {
  format: 'text' | 'json';
  limit?: Limits;
}

export interface TimelineFlags extends Flags {
  kind?: string[];
  all?: boolean;
  cite?: boolean;
}

export interface TraceFlags extends Flags {
  all?: boolean;
  top?: number;
}

export interface RaftFlags extends Flags {
  objective: number;
}

const MOST_PROBLEMS = 10;

export function runTimeline(inputs: string[], flags: TimelineFlags): Promise<void> {
  return answer(
    flags,
    (options) => timeline(inputs, { ...options, kinds: flags.kind }),
    (result, screen) => timelineText(result, flags, screen),
  );
}

/** `words` are the name and the inputs, or with `--all` the inputs alone. */
export function runTrace(kind: TraceKind, words: string[], flags: TraceFlags): Promise<void> {
  if (flags.all) {
    if (kind !== 'pod') throw new UsageError('--all is for pods: trace pod --all INPUT');
    return answer(flags, (options) => traceAllPods(words, { ...options, top: flags.top }), allPodsText);
  }
  const [name = '', ...inputs] = words;
  if (inputs.length === 0) throw new UsageError(`give a name and an input: trace ${kind} NAME INPUT`);
  if (flags.node !== undefined || flags.top !== undefined) throw new UsageError('--node and --top go with --all.');
  return answer(flags, (options) => trace(kind, name, inputs, options), traceText);
}

export function runRaft(inputs: string[], flags: RaftFlags): Promise<void> {
  return answer(flags, (options) => raft(inputs, { ...options, objectiveMs: flags.objective }), raftText);
}

async function answer<T extends ResultHeader>(
  { format, limit, since, until, node, namespace }: Flags,
  work: (options: ScanOptions & Filter) => Promise<T>,
  render: (result: T, screen: Screen) => string[],
): Promise<void> {
  const result = await withScanProgress((onProgress) =>
    work({ since, until, node, namespace, limits: limit, onProgress }),
  );
  for (const { file, reason } of result.problems.slice(0, MOST_PROBLEMS))
    warn(`warning: ${file ? `${file}: ` : ''}${reason}`);
  const untold = result.problems.length - MOST_PROBLEMS;
  if (untold > 0) warn(`warning: ${plural(untold, 'more problem')}; --format json lists them all`);
  const screen = new Screen(terminalWidth(), usesColour());
  await printAs(format, result, () => render(result, screen));
}
