// Lines that the answers of `why` and `preflight` have in common.
import type { Evidence, Problem } from '../model/evidence.ts';
import type { Report } from '../model/report.ts';
import { excerptOf } from './excerpt.ts';
import { locationOf } from './phrases.ts';
import { hanging, shortenPath, type Screen, type Style } from './text-layout.ts';

const NOT_READ_INDENT = 9;
const MOST_PROBLEMS = 5;

/**
 * The command matters: it shows that a list is complete, and `No resources found` alone does not even say of which
 * kind.
 */
export const HOW_TO_ADD = 'Give the output as a further input, with `$ ` and its command on the line above it.';

export function labelled(label: string, style: Style, lines: string[], indent: number, screen: Screen): string[] {
  return hanging(screen.paint(label, style), label.length, lines, indent);
}

export function citationLines(
  evidence: Evidence,
  report: Pick<Report, 'inputs'>,
  screen: Screen,
  indent: number,
): string[] {
  const room = screen.width - indent;
  const location = shortenPath(locationOf(evidence, report), room);
  const place = screen.paint(location, 'cyan');
  const text = screen.paint(excerptOf(evidence, room - 2).trim());
  if (location.length + 2 + evidence.text.trim().length <= room) return [`${place}  ${text}`];
  return [place, `  ${text}`];
}

export function notRead(problems: readonly Problem[], screen: Screen): string[] {
  const texts = problems
    .slice(0, MOST_PROBLEMS)
    .map(({ file, reason }) => (file ? `${shortenPath(file, 60)}: ${reason}` : reason));
  if (problems.length > MOST_PROBLEMS) texts.push(`${problems.length - MOST_PROBLEMS} more with --format json`);
  const lines = texts.flatMap((text) => screen.wrap(text, NOT_READ_INDENT)).map((line) => screen.paint(line));
  return labelled('NOT READ', 'yellow', lines, NOT_READ_INDENT, screen);
}
