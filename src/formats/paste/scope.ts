// What holds from one command or heading to the next: whose lines these are, and where that output ends.
import type { Writer } from '../../model/origin.ts';
import { isSurePrompt } from './command.ts';
import type { Output } from './outputs.ts';
import { isErrorChain, opensError, voiceOf } from './prose.ts';
import { isBlank, isFence, type Row } from './rows.ts';
import { isHeader } from './tables/header.ts';
import type { TableContext } from './tables/read.ts';

export interface PasteScope extends TableContext {
  heading?: Writer;
  hasOutput?: boolean;
  output?: Output;
  /** Every row up to the end of this log is the program's, whatever it looks like. */
  awaitsLog?: 'command' | 'dump';
  /** Where each listed object is among the paste's objects, so that a watch's later row replaces it. */
  listed?: Map<string, number>;
}

/** `aside` is kept as hearsay, but is no part of the output around it. */
type Treatment = 'output' | 'hearsay' | 'aside' | 'prose';

/** `isLogFile`: nearly all of the file is log records, so the rest is what the program printed between them. */
export function treatmentOf(
  row: Row,
  { shown, heading, hasOutput, isInterrupted, header }: PasteScope,
  isLogFile: boolean,
): Treatment {
  const voice = voiceOf(row.text);
  if (row.writer) return 'output';
  if (row.inline && !row.fenced) {
    // Once the records and commands are cut out of a joined line, the rest is mostly a person's own words.
    if (opensError(row.text)) return 'output';
    return voice === 'program' || (voice === 'doubtful' && /^[a-z]/.test(row.text) && isErrorChain(row.text))
      ? 'aside'
      : 'prose';
  }
  // `which gives`, between a command's code block and its output's.
  if (isInterrupted && !hasOutput && !row.fenced && /^[a-z][a-z ,]*:?$/i.test(row.text) && !opensError(row.text))
    return 'prose';
  if (voice === 'program') return 'output';
  // People seldom indent their own words.
  if (hasOutput && /^(?:\t| {2})/.test(row.text) && (shown !== undefined || !isInterrupted))
    return voice === 'person' ? 'hearsay' : 'output';
  const isAttached = (shown ?? heading) !== undefined && !isInterrupted;
  const isInLog = isLogFile || row.fenced === true || (isAttached && (shown?.isLog === true || heading !== undefined));
  if (voice === 'person') return isInLog ? 'hearsay' : 'prose';
  if (isInLog || (isAttached && !header)) return 'output';
  if (shown?.isLog && !/[.:]$/.test(row.text)) return 'hearsay';
  if (hasOutput && !isInterrupted && !header && !row.text.endsWith(':')) return 'hearsay';
  return voice === 'doubtful' ? 'aside' : 'prose';
}

export function writerOf(row: Row, { shown, heading }: PasteScope): Writer | undefined {
  const own = row.writer ?? heading;
  if (!own) return shown?.writer;
  if (Object.keys(own).length === 0) return undefined;
  // `oc logs --prefix` and stern name the pod; only the command has its namespace.
  return own.pod && shown?.namespace ? { namespace: shown.namespace, ...own } : own;
}

// With fewer commands it may be a person's report, in which sentences follow each output.
const FEWEST_IN_TRANSCRIPT = 12;
const MAY_BE_COMMAND = /\b(?:kubectl|oc|om[gc]|kc?|systemctl|journalctl) /;
const MAY_BE_PROMPT = /^.{0,200}?[$#%>❯λ»]|kubectl |oc |ctl |ssh /;
const OPENS_SECTION = /^(?:==== (?:START|END) logs for container |==> .* <==$|Name: {2,}\S+$)/;
const DECORATION = /^(?:[-=#*_~]{3,}|#{1,6} )/;

/** What a script draws below a command. */
export function isRule(text: string): boolean {
  return /^[-=#*_~]{3,}$/.test(text);
}

export function isTranscript(rows: readonly Row[]): boolean {
  let commands = 0;
  return rows.some(({ text }) => MAY_BE_COMMAND.test(text) && isSurePrompt(text) && ++commands >= FEWEST_IN_TRANSCRIPT);
}

/** The end of the output whose first line is at `start`. A script's heading for the next command is no part of it. */
export function endOfLog(rows: readonly Row[], start: number, isInDump: boolean): number {
  const ends = (row: Row): boolean =>
    isInDump
      ? row.text.includes('==== END logs for container ')
      : isFence(row) ||
        OPENS_SECTION.test(row.text) ||
        isHeader(row.text) ||
        (MAY_BE_PROMPT.test(row.text) && isSurePrompt(row.text));
  let end = start;
  while (end < rows.length && !ends(rows[end]!)) end++;
  // A log's last line may lack its line feed, and then the dump's mark follows on the same line.
  if (isInDump) return end < rows.length && !rows[end]!.text.startsWith('====') ? end + 1 : end;
  while (end > start && (isBlank(rows[end - 1]!) || DECORATION.test(rows[end - 1]!.text))) end--;
  return end;
}

const CHOSEN_POD = /^Found \d+ pods, using pod\/(\S+)$/;
const CHOSEN_CONTAINER = /^Default(?:ed container "([^"]+)" out of: |ing container name to ([\w-]+)\.$)/;

/** What kubectl says before a log about whose it is. */
export function writerChosen(text: string): { pod: string } | { container: string } | undefined {
  const pod = CHOSEN_POD.exec(text)?.[1];
  if (pod) return { pod };
  const [, quoted, container = quoted] = CHOSEN_CONTAINER.exec(text) ?? [];
  return container ? { container } : undefined;
}

/** The unit in the first line of `systemctl status`. */
export function unitShown(text: string, next: string): string | undefined {
  return /^\s*Loaded: /.test(next) ? /^(?:\S{1,3} )?([\w@.:-]+)\.service(?: - |$)/.exec(text)?.[1] : undefined;
}
