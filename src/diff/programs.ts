// Sorts a side's lines by the program that wrote them, so that it does not matter how programs interleave.
import { messageOfLine, parseLogLine } from '../formats/log-line.ts';
import { compareText, distinct, groupBy, sumBy, type NonEmpty } from '../model/collections.ts';
import { qualifiedName } from '../model/entity.ts';
import { elapsed, latest, minutes, withYearOf, type Time } from '../model/time.ts';
import { familyOfName, kindOfMessage, withoutNames } from './mask.ts';
import { namesOfNodes, nodeOf, type Side } from './side.ts';
import type { TalliedKind } from './tally.ts';

/** One kind of line of one program, over all of its pods, hosts and files. */
export interface ProgramStep {
  program: string;
  kind: string;
  input: number;
  first: TalliedKind;
  time?: Time;
  lastTime?: Time;
  count: number;
  /** It was written more than once, and still was when the input ends. */
  lasts: boolean;
  /** Only containers that have since restarted wrote it. */
  isPrevious: boolean;
  /** Such a line is evidence for a cause that was found on this side only. */
  cited: boolean;
}

/** Each program's steps by kind, in order of first appearance. */
export type Programs = Map<string, Map<string, ProgramStep>>;

const RECENT_MS = minutes(10);

/**
 * `byFile` is false when two single logs are compared: `good.log` and `bad.log` then count as one program, despite
 * their names.
 */
export function programsOf(side: Side, byFile: boolean, causes: Side['findings']): Programs {
  const names = ownNames(side);
  // Some line may tell the year that a journal's stamps lack.
  const now = latest([side.reading.cluster.now, ...side.lines.map(({ time }) => time)]);
  const settled = (time: Time | undefined): Time | undefined => time && withYearOf(time, now);
  const end = latest(side.reading.logs.map((log) => settled(log.end)));
  const cited = new Set(
    causes
      .flatMap(({ evidence }) => evidence)
      .flatMap(({ file, line, text }) => [
        `${file}:${line}`,
        `${file}:${kindOfMessage(messageOfLine(parseLogLine(text)))}`,
      ]),
  );
  const stepOf = (program: string, kind: string, copies: NonEmpty<TalliedKind>): ProgramStep => {
    const first = copies.reduce((a, b) => ((elapsed(settled(a.time), settled(b.time)) ?? 0) < 0 ? b : a));
    const count = sumBy(copies, (each) => each.count);
    const lastTime = latest(copies.map((each) => settled(each.lastTime)));
    return {
      program,
      kind,
      input: side.input,
      first,
      time: settled(first.time),
      lastTime,
      count,
      lasts: count > 1 && (elapsed(lastTime, end) ?? Infinity) < RECENT_MS,
      isPrevious: copies.every(({ log }) => log.origin.previous),
      cited: copies.some((each) => [each.line, each.kind].some((mark) => cited.has(`${each.log.file}:${mark}`))),
    };
  };
  const programs: Programs = new Map();
  for (const [program, lines] of groupBy(side.lines, (line) => programOf(line, side, byFile, names))) {
    const kinds = groupBy(lines, ({ kind }) => withoutNames(kind, names));
    const steps = [...kinds].map(([kind, copies]) => stepOf(program, kind, copies)).sort(inOrder);
    programs.set(program, new Map(steps.map((step) => [step.kind, step])));
  }
  return programs;
}

/** By time; lines of one moment, and those without any, as they stand in their files. */
export function inOrder(a: ProgramStep, b: ProgramStep): number {
  const timeOf = ({ time, first }: ProgramStep): number =>
    time ?? (first.log.start === undefined ? Infinity : -Infinity);
  const gap = timeOf(a) === timeOf(b) ? 0 : timeOf(a) - timeOf(b);
  return gap || compareText(a.first.log.file, b.first.log.file) || a.first.line - b.first.line;
}

function programOf(line: TalliedKind, side: Side, byFile: boolean, names: ReadonlySet<string>): string {
  if (line.program) return line.program;
  if (!byFile) return '';
  const { namespace, pod, container, unit, label } = line.log.origin;
  if (pod) {
    const name = familyOfName(pod, nodeOf(line, side.reading));
    return qualifiedName({ name, namespace }) + (container && container !== name ? `/${container}` : '');
  }
  const name = unit ?? label ?? line.log.file.replace(/.*\//, '');
  return familyOfName(name.replace(/[^-_.]+/g, (part) => (names.has(part) ? '0' : part)));
}

/**
 * The names of this side's hosts, pods and namespaces. Those with a digit are left out, since they are masked already.
 */
function ownNames({ reading, lines }: Side): Set<string> {
  const hosts = distinct([...namesOfNodes(reading), ...lines.flatMap(({ host, log }) => [host, log.origin.node])]);
  const pods = [...reading.cluster.all('Pod').map(({ name }) => name), ...reading.logs.map(({ origin }) => origin.pod)];
  // A namespace called `default` or `storage` is also an ordinary word.
  const namespaces = reading.logs.map(({ origin }) => origin.namespace).filter((name) => name?.includes('-'));
  const names = distinct([...hosts, ...hosts.map((host) => host.split('.')[0]), ...pods, ...namespaces]);
  return new Set(names.filter((name) => !/\d/.test(name)));
}
