// Figures in words, the same in the terminal and on the pages.
import { formatTime, type Time } from '../model/time.ts';
import { formatCount, plural } from '../model/words.ts';
import type { IngestTotals } from './ingest/ingest.ts';
import { shareOf, type ChangePoint, type Estimate, type Rate } from './statistics.ts';
import type { Causes, Concentration, FailureGroup } from './triage/causes.ts';

export function percent(share: number): string {
  const isSmall = share > 0 && share < 0.001;
  return `${(share * 100).toFixed(isSmall ? 2 : 1).replace(/\.0$/, '')}%`;
}

export function minuteOf(time: Time): string {
  return formatTime(time, true).slice(0, -3);
}

export function describeRate(rate: Rate): string {
  return `${formatCount(rate.hits)} of ${formatCount(rate.total)} (${percent(shareOf(rate))})`;
}

export function describeEstimate(rate: Estimate): string {
  if (rate.total === 0) return 'there are none';
  return `${describeRate(rate).slice(0, -1)}; 95% interval ${percent(rate.low)} to ${percent(rate.high)})`;
}

export function describeChange({ at, before, after }: ChangePoint): string {
  return `from ${percent(shareOf(before))} to ${percent(shareOf(after))} of runs at about ${minuteOf(at)}`;
}

export function describeTrend({ trend, change }: FailureGroup): string {
  return change ? `${trend}: ${describeChange(change)}` : 'no clear trend';
}

export function describeConcentration({ variant, inside, outside }: Concentration): string {
  return `${variant} (${percent(shareOf(inside))} of its runs, ${percent(shareOf(outside))} of others)`;
}

export function describeFleet({ jobs, runs, failed, causes, clusters, loners }: Causes): string {
  if (runs === 0) return jobs === 0 ? 'No job matches.' : 'No run of those jobs passed or failed in that period.';
  const clustered = clusters.reduce((sum, group) => sum + group.runs, 0);
  const explained = `${formatCount(failed - clustered - loners)} by ${plural(causes.length, 'known cause')}`;
  const unexplained = `${formatCount(clustered)} unexplained in ${plural(clusters.length, 'cluster')}, ${formatCount(loners)} unlike any other`;
  return `${plural(runs, 'run')}, ${formatCount(failed)} failed${failed > 0 ? `: ${explained}, ${unexplained}` : ''}`;
}

/** A line of output. Its text is made safe for a terminal when it is printed. */
export type TextLine = string | { heading: string };

export function describeTotals({ added, known, updated, unfinished, broken }: IngestTotals, store: string): string {
  const skipped = [
    unfinished && `${formatCount(unfinished)} unfinished`,
    broken && `${formatCount(broken)} broken`,
  ].filter(Boolean);
  return [
    `Added ${plural(added, 'run')} to ${store}.`,
    updated > 0 && `Analysed ${plural(updated, 'stored run')} again.`,
    known > 0 && `${formatCount(known)} already there.`,
    skipped.length > 0 && `Skipped ${skipped.join(' and ')}, which the next ingest will try again.`,
  ]
    .filter(Boolean)
    .join(' ');
}
