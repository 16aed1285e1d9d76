import { formatCount, plural } from '../../model/words.ts';
import type { FixCheck } from '../statistics.ts';
import type { CompareOptions, Comparison, RateDifference } from '../triage/compare.ts';
import { describeChange, describeRate, minuteOf, percent, type TextLine } from '../wording.ts';

const INDENT = ' '.repeat(11);

export function comparisonLines(result: Comparison, options: CompareOptions): TextLine[] {
  return [...summaryLines(result), ...caveats(result, options), ...result.differences.flatMap(differenceLines)];
}

function summaryLines({ by, base, sample, compared, falseDiscoveryRate, differences }: Comparison): TextLine[] {
  const changed = differences.filter(({ verdict }) => verdict !== 'unchanged').length;
  return [
    `base    ${base.filter}: ${plural(base.runs, 'run')}`,
    `sample  ${sample.filter}: ${plural(sample.runs, 'run')}`,
    `${plural(compared, by)} compared; ${changed || 'none'} changed, at a false discovery rate of ${percent(falseDiscoveryRate)}.`,
  ];
}

/** Why "none changed" may say nothing. */
function caveats({ by, compared, tooFewRuns }: Comparison, { only }: CompareOptions): TextLine[] {
  if (compared === 0 && only !== undefined) return [`--only matches no ${by} that can be compared.`];
  return tooFewRuns ? ['These are too few runs for any change to show.'] : [];
}

function differenceLines({ name, verdict, base, sample, p, q, change, fix }: RateDifference): TextLine[] {
  const chance = (value: number): string => (value < 0.001 ? value.toExponential(1) : value.toFixed(3));
  return [
    '',
    { heading: `${verdict.toUpperCase().padEnd(INDENT.length)}${name}` },
    `${INDENT}${describeRate(base)} → ${describeRate(sample)}; p = ${chance(p)}, q = ${chance(q)}`,
    ...(change ? [`${INDENT}changed ${describeChange(change)}`] : []),
    ...(fix ? [INDENT + describeFix(fix)] : []),
  ];
}

function describeFix({ verdict, lastSeen, cleanRuns, moreNeeded }: FixCheck): string {
  const seen = `last seen ${minuteOf(lastSeen)}`;
  const clean = `${seen}; ${plural(cleanRuns, 'clean run')} of the affected jobs`;
  return {
    fixed: `${clean} since, which is enough`,
    unproven: `${clean} since; ${formatCount(moreNeeded ?? 0)} more needed to call it fixed`,
    unknown: `${clean} since, but it failed too seldom for any number to prove a fix`,
    'still-failing': `not fixed: ${seen}, after the fix`,
  }[verdict];
}
