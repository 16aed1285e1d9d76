// What `date` printed in a paste, beside other hosts' clocks and certificates' dates.
import type { Cluster } from '../../model/cluster.ts';
import type { PastedLine } from '../../model/observation.ts';
import { minutes } from '../../model/time.ts';

interface Reading {
  line: PastedLine;
  ms: number;
  zone: string;
}

export interface Disagreement {
  lines: PastedLine[];
  offsetMs: number;
  against: 'host' | 'certificate';
}

const STAMP = String.raw`(?<day>[A-Z][a-z]{2} +\d+) (?<clock>\d\d:\d\d:\d\d(?: [AP]M)?)`;
const DATE = new RegExp(String.raw`^[A-Z][a-z]{2} ${STAMP} (?<zone>[A-Z]{2,5}|[+-]\d+) (?<year>\d{4})$`);
const NOT_BEFORE = new RegExp(String.raw`^(?:notBefore=|Not Before: )${STAMP} (?<year>\d{4}) (?<zone>GMT)$`);
// The commands were typed one after the other, so a later one may be ahead without any skew.
const TYPING_MS = minutes(30);
// Further apart, they may only mark the steps of a long session.
const NEAR_LINES = 4;

export function clockDisagreement(cluster: Cluster): Disagreement | undefined {
  const lines = cluster.pastes.flat();
  const clocks = lines.flatMap((line) => (/\bdate\b/.test(line.source.command ?? '') ? read(line, DATE) : []));
  if (clocks.length === 0) return undefined;
  const starts = lines.flatMap((line) => read(line, NOT_BEFORE));
  for (const [index, clock] of clocks.entries()) {
    const other = clocks.slice(index + 1).find((later) => disagree(clock, later));
    if (other) return { lines: [clock.line, other.line], offsetMs: Math.abs(other.ms - clock.ms), against: 'host' };
    const start = starts.find(({ ms, zone }) => zone === clock.zone && ms > clock.ms);
    if (start) return { lines: [clock.line, start.line], offsetMs: start.ms - clock.ms, against: 'certificate' };
  }
  return undefined;
}

function disagree(earlier: Reading, later: Reading): boolean {
  const areAdjacent = later.line.cite().line - earlier.line.cite().line <= NEAR_LINES;
  if (earlier.zone !== later.zone || earlier.line.source.file !== later.line.source.file || !areAdjacent) return false;
  return later.ms - earlier.ms > TYPING_MS || earlier.ms - later.ms > minutes(2);
}

/** Zone names are ambiguous, so the time is read as it stands, and only compared with others of its zone. */
function read(line: PastedLine, pattern: RegExp): Reading[] {
  const { day, clock, zone, year } = pattern.exec(line.text.trim())?.groups ?? {};
  return zone ? [{ line, ms: Date.parse(`${day} ${year} ${clock} UTC`), zone: zone === 'GMT' ? 'UTC' : zone }] : [];
}
