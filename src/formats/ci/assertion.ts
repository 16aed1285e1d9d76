// What a failed test asserted, among all that it printed: for openshift-tests, Ginkgo with Gomega, and `go test`.
import { distinct, groupBy, maxBy } from '../../model/collections.ts';
import type { CitedText } from '../../model/observation.ts';
import { isVague, messageIn, reasonTemplate, TROUBLE, type Message } from './message.ts';
import { describePanic, isTraceLine, panicAt, type Panic } from './panic.ts';

export interface Assertion {
  message: string;
  /** `basket.go:41` */
  location?: string;
  /** The line of the message first. */
  lines: CitedText[];
  /** All of the failure's own text, without the test's set-up and logging. */
  body: CitedText[];
  /** Where the message says only that the test gave up: the error that it printed at every try. */
  repeated?: { message: string; count: number };
  panic?: Panic;
}

const ORIGIN_FAILURE = /^(?:\{\s*)?fail \[([^\]]*)\]: ?/;
const GINKGO_FAILURE = /^\[(?:FAILED|TIMEDOUT|INTERRUPTED|ABORTED)\] (?!in \[|\[[\d.]+ seconds\])/;
const GINKGO_LOCATION = /^In \[[^\]]+\] at: (\S+)/;
const GO_LOG = /^([\w.-]+\.go):(\d+):(?: |$)/;
// Gomega's and origin's words around an error, and the count that a monitor test opens with.
const FRAMING =
  /^(?:Unexpected error|Expected success, but got an error|The function passed to \w+ (?:failed|returned).*|Std(?:Out|Err)>|occurred|failed during [a-z ]+|Error running .*|exit status \d+|Ginkgo exit error.*|Timed out after [\d.]+s\.|<[^>]*>:?(?: \{)?|\/\S+\.go:\d+|\*\*\* NON-BLOCKING.*|\d+ (?:unexpected .*transitions|events happened too frequently).*|\W*):?$/;
/** The rest of a monitor test's text is about what it tolerated. */
const TOLERATED = /^\d+ unwelcome but acceptable|^(?:In \[[^\]]+\] at: |-{20,}$)/;
const NAMES_OTHER_TESTS = /^\d+ tests failed during this blip/;
const MOST_BODY = 200;
const LEAST_REPEATS = 3;

/** `failure` is the text of the failure itself, and `printed` the test's other output. */
export function assertionIn(failure: readonly CitedText[], printed: readonly CitedText[]): Assertion | undefined {
  // A second attempt often trips over what the first left behind.
  const retry = printed.findIndex(({ text }) => text.startsWith('=== Attempt 2'));
  const firstTry = retry < 0 ? printed : printed.slice(0, retry);
  const found = (retry >= 0 && marked(firstTry)) || marked(failure) || fromGoTest(failure) || opening(failure);
  if (found && !isVague(found.message)) return found;
  const [repeated, line] = repeatedError(firstTry.length > 0 ? firstTry : failure);
  const fallback = found ?? marked(printed) ?? fromGoTest(printed);
  return fallback && { ...fallback, repeated, lines: distinct([line, ...fallback.lines]) };
}

function marked(lines: readonly CitedText[]): Assertion | undefined {
  const mayMark = ({ text }: CitedText): boolean => /fail \[|\[[A-Z]{6,}\] |panic: |fatal error: /.test(text);
  const texts = lines.map((line) => (mayMark(line) ? messageIn(line).text : ''));
  const crash = texts.findIndex((text) => /^(?:panic: |fatal error: |\[PANICKED\] (?!in \[))/.test(text));
  const origin = texts.findLastIndex((text) => ORIGIN_FAILURE.test(text));
  const at = origin >= 0 ? origin : texts.findIndex((text) => GINKGO_FAILURE.test(text));
  if (crash >= 0 && (at < 0 || /panic/i.test(texts[at]!))) {
    const panic = panicAt(lines, crash);
    return { message: describePanic(panic), lines: panic.lines, body: panic.lines, panic };
  }
  if (at < 0) return undefined;
  const rest = lines.slice(at, at + MOST_BODY);
  const place =
    ORIGIN_FAILURE.exec(texts[at]!)?.[1] ??
    rest.map((line) => GINKGO_LOCATION.exec(line.text.trim())?.[1]).find(Boolean);
  const found = opening(rest) ?? { message: 'Unexpected error', lines: [lines[at]!], body: rest };
  return { ...found, location: place?.slice(place.lastIndexOf('/') + 1) };
}

/** A failure opens with its reason, after any framing. */
function opening(lines: readonly CitedText[]): Assertion | undefined {
  const all = lines.slice(0, MOST_BODY).map(messageIn);
  const end = all.findIndex(({ text }, index) => index > 0 && TOLERATED.test(text));
  const body = all.slice(0, end < 0 ? undefined : end).filter(({ text }) => !NAMES_OTHER_TESTS.test(text));
  const said = body
    .map((message) => ({
      ...message,
      text: message.text.replace(ORIGIN_FAILURE, '').replace(GINKGO_FAILURE, '').trim(),
    }))
    .filter(({ text }) => !FRAMING.test(text) && !isTraceLine(text) && !/^(?:=== |--- FAIL)/.test(text));
  const [first] = said;
  if (!first) return undefined;
  // `oc` prints its results before its error.
  const ranCommand = body.some(
    ({ text }, index) => text.includes('Error running ') && index < body.findIndex(({ line }) => line === first.line),
  );
  const parts = sentenceAt(said, Math.max(ranCommand ? said.findIndex(({ text }) => /^error\b/i.test(text)) : 0, 0));
  const message = parts.map(({ text }) => text).join(' ');
  return {
    message: tidy(message),
    lines: parts.slice(0, 2).map(({ line }) => line),
    body: body.map(({ line }) => line),
  };
}

/** Gomega spreads `Expected`, the value, `to equal` and the other value over four lines. */
function sentenceAt(said: Message[], start: number): Message[] {
  const parts = [said[start]!];
  for (const next of said.slice(start + 1, start + 5)) {
    // A monitor test opens with a count, such as `3 containers with multiple restarts`, and lists them below.
    const isHeading = parts.length === 1 && /^\d+ [a-z ]{5,60}$/.test(parts[0]!.text);
    const goesOn =
      isHeading ||
      /(?:[:[]|^Expected|^(?:not )?to [a-z ]+)$/.test(parts.at(-1)!.text) ||
      /^(?:not )?to [a-z]/.test(next.text);
    if (!goesOn) break;
    parts.push(next);
  }
  return parts;
}

function tidy(message: string): string {
  return message
    .replace(/^(?:(?:error|s|msg|err):\s+)+/i, '')
    .replace(/<\*?[\w.]+ \| 0x[\da-f]+>: ?|\bhmsg\/\w+ - /g, '')
    .replace(/ on platformidentification\.JobType\{(?:.*?\bnamespace="([^"]+)")?.*/, (_, namespace?: string) =>
      namespace ? ` in ${namespace}` : '',
    )
    .replace(/^"(.*)",$/, '$1')
    .replace(/\}$/, (brace) => (message.includes('{') ? brace : ''));
}

/** `go test` prints t.Log and t.Error alike, so the assertion is taken to be the last run of lines with error words. */
function fromGoTest(lines: readonly CitedText[]): Assertion | undefined {
  if (!lines.some(({ text }) => GO_LOG.test(text.trimStart()))) return undefined;
  const texts = lines.map(({ text }) => text.trim());
  const starts = texts.flatMap((text, index) => (GO_LOG.test(text) ? [index] : []));
  const records = starts.map((index, place) => {
    const [prefix = '', file, number] = GO_LOG.exec(texts[index]!) ?? [];
    const below = lines.slice(index + 1, Math.min(starts[place + 1] ?? Infinity, index + MOST_BODY));
    const first = { ...lines[index]!, text: texts[index]!.slice(prefix.length) };
    return { file, location: `${file}:${number}`, own: [first, ...below], text: first.text };
  });
  const testify = records.find(({ own }) => own.some(({ text }) => /^\s*Error Trace:/.test(text)));
  const isTrouble = ({ text }: { text: string }): boolean =>
    text === '' ||
    ((/\b(?:got|want(?:ed)?|mismatch)\b/.test(text) || TROUBLE.test(text)) &&
      !/non-fatal|retrying|will retry|^skipping|^success/i.test(text));
  let at = records.findLastIndex(isTrouble);
  // Go back to the first of the adjoining error lines of one source file: in `want 3`, `got 2`, that is `want 3`.
  while (at > 0 && isTrouble(records[at - 1]!) && records[at - 1]!.file === records[at]!.file) at--;
  const { location, own } = testify ?? records.at(at)!;
  const error = testify ? own.findIndex(({ text }) => /^\s*Error:\s/.test(text)) : 0;
  const found = opening(own.slice(Math.max(error, 0)));
  return found && { ...found, location };
}

function repeatedError(printed: readonly CitedText[]): [Assertion['repeated']?, CitedText?] {
  const errors = printed
    .filter(({ text }) => TROUBLE.test(text))
    .map(messageIn)
    .filter(({ text }) => TROUBLE.test(text) && !isVague(text) && !/Error running |err: <nil>|^STEP: /.test(text));
  const most = maxBy([...groupBy(errors, ({ text }) => reasonTemplate(text)).values()], ({ length }) => length);
  if (!most || most.length < LEAST_REPEATS) return [];
  return [{ message: tidy(most[0].text), count: most.length }, most[0].line];
}
