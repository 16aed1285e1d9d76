import { formatCount, shorten } from '../../model/words.ts';
import type { Causes, FailureGroup } from '../triage/causes.ts';
import { describeConcentration, describeFleet, describeTrend, minuteOf, type TextLine } from '../wording.ts';

const SHOWN = 10;
const SHOWN_LONERS = 5;
const BARS = '▁▂▃▄▅▆▇█';
const INDENT = ' '.repeat(8);

export function causesLines(result: Causes, all: boolean): TextLine[] {
  const section = (heading: string, groups: FailureGroup[]): TextLine[] => {
    const shown = all ? groups : groups.slice(0, SHOWN);
    const rest = shown.length < groups.length ? [`${INDENT}${groups.length - shown.length} more with --all`] : [];
    return groups.length === 0
      ? []
      : ['', { heading }, ...shown.flatMap((group) => groupLines(group, result)), ...rest];
  };
  return [
    describeFleet(result),
    ...section('CAUSES', result.causes),
    ...section('UNEXPLAINED', result.clusters),
    ...lonerLines(result, all),
  ];
}

function groupLines(group: FailureGroup, { buckets }: Causes): TextLine[] {
  const [example] = group.examples;
  const details = [
    group.title !== group.name && shorten(group.title, 200),
    group.resembles && `resembles ${group.resembles}`,
    `${sparkline(group.counts, buckets.runs)}  ${describeTrend(group)}`,
    `first seen ${minuteOf(group.firstSeen)}, last ${minuteOf(group.lastSeen)}`,
    ...group.overRepresented.slice(0, 3).map((each) => `more on ${describeConcentration(each)}`),
    example?.url,
  ];
  return [
    { heading: `${formatCount(group.runs).padStart(6)}  ${group.name}` },
    ...details.flatMap((detail) => (detail ? INDENT + detail : [])),
  ];
}

function lonerLines({ loners, newestLoners }: Causes, all: boolean): TextLine[] {
  if (loners === 0) return [];
  const shown = all ? newestLoners : newestLoners.slice(0, SHOWN_LONERS);
  const wayOut = all ? 'narrow with --where to see them' : 'see --all';
  return [
    '',
    { heading: 'UNLIKE ANY OTHER' },
    ...shown.flatMap(({ finished, url, title, resembles }) => [
      { heading: `${'1'.padStart(6)}  ${shorten(title, 200) || 'No error was found in it.'}` },
      ...(resembles ? [`${INDENT}resembles ${resembles}`] : []),
      `${INDENT}${minuteOf(finished)}  ${url}`,
    ]),
    ...(loners > shown.length ? [`${INDENT}${formatCount(loners - shown.length)} older; ${wayOut}`] : []),
  ];
}

/** The share of runs in each bucket, against the highest; a gap where there were none. */
function sparkline(counts: number[], runs: number[]): string {
  const shares = counts.map((count, index) => count / (runs[index] || 1));
  const highest = Math.max(...shares);
  const barOf = (share: number): string | undefined =>
    share === 0 ? '·' : BARS[Math.ceil((share / highest) * BARS.length) - 1];
  return shares.map((share, index) => (runs[index] === 0 ? ' ' : barOf(share))).join('');
}
