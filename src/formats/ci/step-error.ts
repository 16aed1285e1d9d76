// Why a CI step ended, from its output. Wrappers print last, and a script's clean-up prints errors of its own.
import { distinct, maxBy } from '../../model/collections.ts';
import type { CitedText } from '../../model/observation.ts';
import { isVague, messageIn, TROUBLE, type Message } from './message.ts';
import { describePanic, isTraceLine, PANIC_START, panicAt, type Panic } from './panic.ts';

export interface StepError {
  /** `silent`: nothing near the end reads as an error, and `message` is the last thing printed. */
  kind: 'error' | 'panic' | 'timeout' | 'interrupted' | 'silent';
  message: string;
  /** The line of the message, then others that bear on it. */
  lines: CitedText[];
  /** What those others say. */
  context: string[];
  panic?: Panic;
  /** A test runner reported failed tests near the end. */
  testsFailed: boolean;
  /** It is plainly an error, and the last thing that the step printed. */
  isLastWord?: boolean;
}

// Prow's entrypoint, when it stops the step.
const STOPPED =
  /"component":"entrypoint".*"msg":"(?:Process did not finish before (\S+) timeout|Entrypoint received interrupt)/;
const WRAPPER =
  /^(?:error: )?(?:failed to execute wrapped command|exit (?:status|code) \d+$|signal: \w+$)|^error: build error: (?:building at STEP|error building at STEP)|^Error: (?:error )?building at STEP|^subprocess exited|^(?:\w*make(?:\[\d+\])?: |received signal \d+|Connection to \S+ closed|Link to (?:step|job) on registry)|^(?:Installer|Setup) (?:exit|phase finished)|^Container \S+ (?:exited with code|in pod \S+ (?:failed|completed))|^Reporting job state|^(?:error: )?[Ss]ome steps failed|^command terminated with exit code|^\W*$/;
const XTRACE = /^\++[ (]/;
// The installer follows its error with advice, which it also logs as errors.
const ADVICE =
  /^(?:Cluster initialization failed because|The cluster should be accessible for troubleshooting|https:\/\/docs\.|The 'wait-for install-complete'|Failed to wait for bootstrapping to complete|Attempted to gather|Invalid log bundle|See '.* for (?:usage|help))/;
/** Where a script gave up; what follows is its clean-up. */
const GAVE_UP = /^\w*make(?:\[\d+\])?: \*\*\* (?!.*ignored)|^\++ (?:.*: )?exit [1-9]/;
const TESTS_FAILED =
  /\d+ (?:blocking )?fail, .*\d+ pass|MonitorTest failure|an invariant was violated|tests failed aggregation|^(?:--- |=== )?FAIL(?::|\s|$)|^DONE \d+ tests.* \d+ failures?|^Test Suite Failed|^FAIL! --|^=+ .*\d+ failed|^(?:Failing|Blocking) test/;

/** How likely a line is to be the reason. The first that fits counts, less half a point for each message after it. */
const STRENGTHS: [strength: number, pattern: RegExp][] = [
  [
    140,
    /^(?:[Ee]rror: )?(?:failed to initialize the cluster|Bootstrap failed to complete|failed to fetch [A-Z]|failed to (?:load|create) install config|These cluster operators were not stable|Failed waiting for Kubernetes API|The bootstrap machine (?:failed|is unable))/,
  ],
  [120, /^CONFLICT \(|^\S+\.\w{1,4}:\d+:\d+: (?!warning|note)/],
  // What a clean-up prints when the files that it wanted were never made.
  [55, /^(?:ls|sed|cat|cp|mv|rm|tar|gzip|scp|find|chmod|grep|rsync): |kill: .*No such process/],
  [
    100,
    /^(?:\W{0,3}(?:error|fatal)\b\W|E: |npm ERR! |curl: \(\d+\)|ssh: |An error occurred \(|Unable to connect to the server|The connection to the server |[\w.]+(?:Error|Exception): )|: (?:command not found|unbound variable|syntax error|Permission denied)|\b(?:Killed|Segmentation fault|Aborted) {2,}/i,
  ],
];
const STRENGTH_OF = { panic: 160, levelled: 100, background: 75, trouble: 85, vague: -30 };
const MOST_MESSAGES = 300;
const MOST_LINES = 50_000;
const CLEAN_UP_MESSAGES = 60;
const CONTEXT = { most: 3, reach: 30 };

interface Printed extends Message {
  index: number;
}

export function stepErrorIn(output: readonly CitedText[]): StepError | undefined {
  const stop = output.findIndex(({ text }) => text.includes('"entrypoint"') && STOPPED.test(text));
  const messages = lastMessages(output, stop < 0 ? output.length : stop);
  const testsFailed = messages.some(({ text }) => TESTS_FAILED.test(text));
  if (stop >= 0) return { ...stoppedAt(output[stop]!, messages[0]), testsFailed };

  const scored = messages.map((message, distance) => ({ message, distance, strength: strengthOf(message) }));
  const errors = scored.filter(({ strength, distance }) => strength > distance / 2);
  const best = maxBy(errors, ({ strength, distance }) => strength - distance / 2);
  if (!best) {
    const [last] = messages;
    return last && { kind: 'silent', message: last.text, lines: [last.line], context: [], testsFailed };
  }
  const others = errors
    .filter((each) => each.strength >= STRENGTH_OF.levelled && each.message.text !== best.message.text)
    .filter(({ distance }) => distance <= best.distance + CONTEXT.reach)
    .slice(0, CONTEXT.most)
    .map(({ message }) => message);
  const panic = PANIC_START.test(best.message.text) ? panicAt(output, best.message.index) : undefined;
  const own = panic ? { message: describePanic(panic), lines: panic.lines } : withContinuation(best.message, output);
  return {
    kind: panic ? 'panic' : 'error',
    message: own.message,
    lines: [...own.lines, ...others.map(({ line }) => line)],
    context: distinct(others.map(({ text }) => text)),
    panic,
    isLastWord: best.distance === 0 && best.strength >= STRENGTH_OF.levelled,
    testsFailed,
  };
}

/** Whether it is only a test runner's count of failures. */
export function isTestVerdict(message: string): boolean {
  return TESTS_FAILED.test(message) && !message.startsWith('FAIL: ');
}

function stoppedAt(line: CitedText, last: Message | undefined): Omit<StepError, 'testsFailed'> {
  const limit = STOPPED.exec(line.text)?.[1];
  return {
    kind: limit ? 'timeout' : 'interrupted',
    message: limit ? `it did not finish within ${limit}` : 'it was interrupted',
    lines: distinct([line, last?.line]),
    context: distinct([last?.text]),
  };
}

/** What the step itself printed before line `end`, the last first. */
function lastMessages(output: readonly CitedText[], end: number): Printed[] {
  let messages: Printed[] = [];
  for (let index = end - 1; index >= Math.max(end - MOST_LINES, 0) && messages.length < MOST_MESSAGES; index--) {
    const message = messageIn(output[index]!);
    const text = message.text.trim();
    if (GAVE_UP.test(text) && messages.length < CLEAN_UP_MESSAGES) {
      // The script gave up here, so what it printed later is clean-up. Only a count of failed tests is kept from that.
      messages = messages.filter((later) => TESTS_FAILED.test(later.text));
    }
    const isOwn = !message.line.text.includes('"component":"entrypoint"') && !WRAPPER.test(text);
    if (isOwn && !XTRACE.test(text) && !ADVICE.test(text) && !isTraceLine(text)) messages.push({ ...message, index });
  }
  return messages;
}

function strengthOf({ text, level, line }: Message): number {
  // A logger puts each line of a long error in a record of its own, and indents all but the first.
  if (/^\s/.test(text) || /^(?:warn(?:ing)?\b|--- PASS|=== |ok\s|(?:started|passed|skipped): )/i.test(text)) return 0;
  if (/^(?:panic|fatal error): /.test(text)) return STRENGTH_OF.panic;
  const isError = level === 'error' || level === 'fatal';
  // Client libraries log klog errors in the background, and carry on.
  const levelled = /^\s*E\d{4} /.test(line.text) ? STRENGTH_OF.background : STRENGTH_OF.levelled;
  const worded = level !== 'debug' && saysTrouble(text) ? STRENGTH_OF.trouble - (level ? 20 : 0) : 0;
  const strength = STRENGTHS.find(([, pattern]) => pattern.test(text))?.[0] ?? (isError ? levelled : worded);
  const onlyWraps = isVague(text) || /: exit status \d+$/.test(text);
  return strength > 0 && onlyWraps ? Math.min(strength, STRENGTH_OF.levelled) + STRENGTH_OF.vague : strength;
}

/** Leaves out error words that report no error, as in `0 errors`, `logs/error.log` and `--fail-fast`. */
function saysTrouble(text: string): boolean {
  return TROUBLE.test(
    text.replace(/\b(?:0|no|without) (?:errors?|fail\w*)|\b(?:errors?|failed)[=:] ?0\b|\S*[/_=]\S*|\s--\S+/gi, ''),
  );
}

/** A message that ends with a colon, or that Terraform spreads out, goes on below. */
function withContinuation(
  { text, line, index }: Printed,
  output: readonly CitedText[],
): Pick<StepError, 'message' | 'lines'> {
  const next = text.endsWith(':') ? output.slice(index + 1, index + 3).map(messageIn) : [];
  const rest = next.find((each) => /\w/.test(each.text) && !each.line.text.includes('"entrypoint"'));
  const message = `${text} ${rest?.text.trim() ?? ''}`.trim().replace(/^(?:(?:error|fatal):\s+)+/i, '');
  return { message, lines: distinct([line, rest?.line]) };
}
