// Counts the kinds of line in one log as its bytes go by. Only the first line of each kind is kept.
import { TextDecoder } from 'node:util';
import { messageOfLine, parseLogLine, type LogLine } from '../formats/log-line.ts';
import { looksBinary } from '../formats/text.ts';
import { MAX_EVIDENCE_LENGTH } from '../model/evidence.ts';
import type { Origin } from '../model/origin.ts';
import type { Time } from '../model/time.ts';
import { kindOfMessage, withoutColour } from './mask.ts';
import type { LineSeverity } from './result.ts';

export interface TalliedKind {
  kind: string;
  log: LogTally;
  host?: string;
  program?: string;
  severity: LineSeverity;
  /** It goes on from the line before, as a stack trace does. */
  continues: boolean;
  line: number;
  /** Credentials are still in it: looking for them is slow, and few lines are ever shown. */
  text: string;
  time?: Time;
  lastTime?: Time;
  count: number;
}

export const MOST_KINDS = 100_000;
const MOST_LINE_CHARACTERS = 2 ** 14;
const KEPT_CHARACTERS = 2000;
const JOURNAL_REMARK = /^-- (?:Logs begin|Journal begins|Reboot|Boot |No entries)/;
const ERROR_START = /^(?:<error>|panic:|fatal\b|error\b|traceback\b|failed\b)/i;
const TROUBLE =
  /<warn>|(?<![\w./-]|no |\b0 )(?:errors?|fail(?:ed|ure|ing|s)?|unable|cannot|could not|timed out|i\/o timeout|refused|denied|unreachable|killed|out of memory|segfault|exceeded|unreasonably)(?![\w/-]|"?[=:] ?(?:<?nil|null|0|""|false))/i;

export class LogTally {
  readonly kinds = new Map<string, TalliedKind>();
  lines = 0;
  start: Time | undefined;
  end: Time | undefined;
  /** Whether it has more kinds of line than are kept. */
  overflowed = false;
  #decoder: TextDecoder | 'binary' | undefined;
  #unfinished = '';

  constructor(
    readonly file: string,
    readonly origin: Origin,
  ) {}

  write(bytes: Buffer): void {
    this.#decoder ??= decoderFor(bytes);
    if (this.#decoder === 'binary') return;
    const lines = (this.#unfinished + this.#decoder.decode(bytes, { stream: true })).split('\n');
    this.#unfinished = lines.pop()!.slice(0, MOST_LINE_CHARACTERS);
    for (const line of lines) this.#add(line);
  }

  finish(): void {
    if (this.#unfinished) this.#add(this.#unfinished);
    this.#unfinished = '';
  }

  #add(raw: string): void {
    this.lines++;
    const text = raw.slice(0, MOST_LINE_CHARACTERS).trimEnd();
    const line = parseLogLine(withoutColour(text));
    const message = messageOfLine(line);
    this.start ??= line.time;
    this.end = line.time ?? this.end;
    if (JOURNAL_REMARK.test(text)) return;
    const kind = kindOfMessage(message);
    if (!kind) return;
    const key = `${line.host}\0${line.program}\0${kind}`;
    const known = this.kinds.get(key);
    if (known) {
      known.count++;
      known.lastTime = this.end;
    } else if (this.kinds.size < MOST_KINDS) {
      this.kinds.set(copyOf(key), this.#firstOf(kind, text, line, message));
    } else {
      this.overflowed = true;
    }
  }

  #firstOf(kind: string, text: string, line: LogLine, message: string): TalliedKind {
    const isUnstamped = line.time === undefined && this.end !== undefined && !ERROR_START.test(message);
    const continues = line.level === undefined && (isUnstamped || /^\s/.test(message));
    return {
      kind: copyOf(kind),
      log: this,
      host: line.host && copyOf(line.host),
      program: line.program && copyOf(line.program),
      severity: continues ? 'info' : severityOf(line, message),
      continues,
      line: this.lines,
      text: copyOf(text.slice(0, KEPT_CHARACTERS)),
      time: this.end,
      lastTime: this.end,
      count: 1,
    };
  }
}

// Programs report many failures at the info level, and a journal shows no level at all.
function severityOf({ level }: LogLine, message: string): LineSeverity {
  if (level === 'error' || level === 'fatal' || (level === undefined && ERROR_START.test(message))) return 'error';
  return level === 'warning' || TROUBLE.test(message.slice(0, MAX_EVIDENCE_LENGTH)) ? 'warning' : 'info';
}

function decoderFor(head: Buffer): TextDecoder | 'binary' {
  if (looksBinary(head)) return 'binary';
  const start = head.toString('latin1', 0, 8);
  if (/^(?:\xff\xfe|(?:[ -~]\0){4})/.test(start)) return new TextDecoder('utf-16le');
  return new TextDecoder(/^(?:\xfe\xff|(?:\0[ -~]){4})/.test(start) ? 'utf-16be' : 'utf-8');
}

/** V8 keeps the whole chunk in memory for as long as a slice of it lives, so kept text is copied. */
function copyOf(text: string): string {
  return Buffer.from(text).toString();
}
