import { messageOfLine, parseLogLine } from '../formats/log-line.ts';
import { MAX_EVIDENCE_LENGTH } from '../model/evidence.ts';
import { formatTime, toIso } from '../model/time.ts';
import { cutBeforeCredential } from '../redact/credentials.ts';
import { withoutColour } from './mask.ts';
import type { ProgramStep } from './programs.ts';
import type { CitedLine } from './result.ts';

const FIELDS_BEFORE_MESSAGE = /^(?:\{"|time=|ts=|level=).{0,200}?\b(?:msg|message)"?[=:] ?/;

export function occurrenceOf({ input, first, time, count }: ProgramStep): CitedLine {
  const text = cutBeforeCredential(first.text);
  return {
    input,
    file: first.log.file,
    line: first.line,
    text: text.slice(0, MAX_EVIDENCE_LENGTH),
    message: gistOf(text) + (text === first.text ? '' : '…'),
    time: toIso(time),
    timeText: time === undefined ? '' : formatTime(time, true),
    count,
  };
}

/** A long message keeps its end, where the innermost reason is. */
function gistOf(text: string): string {
  const gist = messageOfLine(parseLogLine(withoutColour(text)))
    .trim()
    .replace(FIELDS_BEFORE_MESSAGE, '');
  const half = MAX_EVIDENCE_LENGTH / 2;
  return gist.length > MAX_EVIDENCE_LENGTH ? `${gist.slice(0, half)}…${gist.slice(1 - half)}` : gist;
}
