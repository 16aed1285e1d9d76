// Finds the line of a pasted error that gives the reason, as opposed to its heading, its stack or a wrapper's summary.
import { messageOfLine, parseLogLine } from '../../formats/log-line.ts';
import type { PastedLine } from '../../model/observation.ts';

const HEADING =
  /(?:errors? occurred|following errors?|\berrors?|\bfailed|is invalid|\bfailures?|panicked at \S+|^Description):\s*$|^Error occurred during initialization of|^Failed Units: \d|^APPLICATION FAILED TO START/i;
const STACK_FRAME =
  /^\s+(?:at |File "|\/|\.\.\. \d+ |from \S+:\d+|[\^~]+$|\d+: \S+$)|^(?:goroutine \d+|\[signal SIG|\s+panic: |created by |#\d+ |[\w./*()[\]-]+\.[\w.*()[\]]+(?:\(.*\))?$|panic\(|Require stack:|- \/\S+$|[*=-]{5,}$)/;
const EXCEPTION = /^[\w.$]*(?:Exception|Error)\b(?: \[\w+\])?(?:: |$)/;
const CAUSE = /^\s*(?:Caused by: |---> )/;
// Gomega prints the value, the matcher and its argument on a line each.
const UNDER_EXPECTED = /\bExpected$/;
const OPENS_ERROR_OBJECT = /"errors?": [{[]$/;
const MOST_MEMBERS = 8;
const TRACEBACK = /^Traceback \(most recent call last\)/;
const MOST_FOLLOWING = 200;
const MOST_IN_TRACE = 2000;

export function wordsOf({ text }: PastedLine): string {
  return messageOfLine(parseLogLine(text));
}

export function isStackFrame(words: string): boolean {
  return STACK_FRAME.test(words.slice(0, 600)) && !EXCEPTION.test(words);
}

/** An error and the lines that belong to it. */
export interface StackTrace {
  /** The line that gives the reason: the first, the one under its heading, or the innermost cause. */
  telling: PastedLine;
  /** From the first on, with the frames. */
  lines: PastedLine[];
}

export function traceAt(lines: readonly PastedLine[], index: number): StackTrace {
  const error = lines[index]!;
  const trace = { telling: error, lines: [error] };
  let told = wordsOf(error);
  if (OPENS_ERROR_OBJECT.test(told)) {
    const members = lines.slice(index, index + MOST_MEMBERS);
    return { telling: members.find(({ text }) => /^\s*"message": /.test(text)) ?? error, lines: members };
  }
  let isInTraceback = TRACEBACK.test(told);
  // Python prints a cause before the exception that it led to.
  let isSettled = false;
  for (let at = index + 1; at < Math.min(lines.length, index + MOST_IN_TRACE); at++) {
    const line = lines[at]!;
    const words = wordsOf(line);
    if (!hasOneWriter(line, error)) break;
    const isAfterException = trace.telling !== error || EXCEPTION.test(told);
    if (TRACEBACK.test(words)) {
      if (isAfterException && !/above exception/.test(lines[at - 1]!.text) && !followsProse(lines, at)) break;
      isSettled ||= isAfterException && !wordsOf(lines[at - 1]!).startsWith('During handling');
      isInTraceback = true;
    } else if (isInTraceback) {
      // Python prints a line of source under each frame.
      isInTraceback = /^\s|^$/.test(words);
      if (!isInTraceback && !isSettled) [trace.telling, told] = [line, words];
    } else if (
      !isStackFrame(words) &&
      /[^\s│]/.test(words) &&
      !/^(?:The above|During handling of the above) exc/.test(words)
    ) {
      if (UNDER_EXPECTED.test(told) && /^\s|^(?:not )?to /.test(words)) {
        trace.lines.push(line);
        continue;
      }
      if (!HEADING.test(told) && !CAUSE.test(words) && (isAfterException || !EXCEPTION.test(words))) break;
      [trace.telling, told] = [line, words];
    }
    trace.lines.push(line);
  }
  return trace;
}

/** The words of its telling line, with those of its neighbours where it means nothing alone. */
export function wordsOfTrace({ telling, lines }: StackTrace): string {
  const words = wordsOf(telling);
  if (UNDER_EXPECTED.test(words)) return lines.slice(lines.indexOf(telling)).slice(0, 4).map(wordsOf).join(' ');
  return /\S\s+\S/.test(words) || telling === lines[0] ? words : `${wordsOf(lines[0]!)} ${words}`;
}

function hasOneWriter({ source: a }: PastedLine, { source: b }: PastedLine): boolean {
  return a.pod === b.pod && a.unit === b.unit && a.command === b.command;
}

// Whether one line was left out before this one. Outside a code block, Python's sentence between two tracebacks is
// taken for a person's.
function followsProse(lines: readonly PastedLine[], at: number): boolean {
  return lines[at]!.cite().line - lines[at - 1]!.cite().line === 4;
}

const FRAME_PLACE =
  /File "([^"]+)", line (\d+)|([\w@./-]{1,300}\.(?:go|java|kt|scala|[cm]?[jt]s|rb|rs|cs|php)):(?:line )?(\d+)/;
const LIBRARY =
  /\/(?:vendor|pkg\/mod|node_modules|site-packages|dist-packages|gems|rustc|lib\/python[\d.]*|(?:go|golang)\/src\/(?:runtime|net|sync))\/|node:|<frozen |\bat (?:java|jdk|sun|javax|jakarta|org\.(?:springframework|apache|hibernate))[./]/;

/** The innermost frame of the program's own code, as `FILE:LINE`. */
export function placeOf({ telling, lines }: StackTrace): { place: string; line: PastedLine } | undefined {
  const at = lines.indexOf(telling);
  const isPython = lines.some((line) => TRACEBACK.test(wordsOf(line)));
  const frames = isPython ? lines.slice(0, at).reverse() : lines.slice(at + 1);
  for (const line of frames.filter((each) => isStackFrame(wordsOf(each)) && !LIBRARY.test(each.text))) {
    const [found, ...parts] = FRAME_PLACE.exec(line.text.slice(0, 600)) ?? [];
    if (found) return { place: parts.filter(Boolean).join(':'), line };
  }
  return undefined;
}

const SUCCESS =
  /\b(?:succe(?:eded|ssful(?:ly)?)|recovered|(?:re)?connected|established|acquired|synced|is ready|resumed)\b/i;
const FAILED_VERB = /\b(?:(?:failed|unable) to|cannot|could not|error|(?=connection)) ?([a-z]{4,})/i;
const COMMON = /^(?:error|failed|failure|unable|cannot|could|while|reason|unknown|with|from|that|this|level)$/;

/** Whether the same writer goes on to report success, in words that it used of the error too. */
export function isMendedLater(lines: readonly PastedLine[], index: number): boolean {
  const stemsOf = (line: PastedLine): string[] =>
    (
      wordsOf(line)
        .toLowerCase()
        .match(/[a-z]{4,}/g) ?? []
    )
      .filter((word) => !COMMON.test(word))
      .map((word) => word.slice(0, 6));
  const error = lines[index]!;
  const stems = new Set(stemsOf(error));
  const verb = FAILED_VERB.exec(wordsOf(error))?.[1]?.slice(0, 6).toLowerCase();
  // One shared word, such as `database`, is too little unless it is the verb that failed.
  const isOfTheSame = (theirs: string[]): boolean =>
    theirs.includes(verb ?? '') ||
    new Set(theirs.filter((stem) => stems.has(stem))).size >= Math.min(2, stems.size || 1);
  return lines
    .slice(index + 1, index + MOST_FOLLOWING)
    .some(
      (line) =>
        line.source.pod === error.source.pod &&
        line.source.node === error.source.node &&
        SUCCESS.test(line.text) &&
        !/\b(?:not|never|fail\w*|error)\b/i.test(wordsOf(line)) &&
        isOfTheSame(stemsOf(line)),
    );
}
