import { distinct } from '../../model/collections.ts';
import { didYouMean, listOf, nearest } from '../../model/words.ts';
import { POD_LABELS, type StreamLabels } from '../labels.ts';
import type { LabelMatcher } from './syntax.ts';

/** Why a selector may have found nothing: a label or a value that none of `streams` has. */
export function hintsFor(selector: LabelMatcher[], streams: StreamLabels[]): string[] {
  const names = distinct(streams.flatMap((labels) => [...labels.keys()])).sort();
  return selector.flatMap(({ label, operator, value, test }) => {
    const values = distinct(streams.map((labels) => labels.get(label))).sort();
    if (test('') || values.some(test) || (label === 'invoker' && values.length === 0)) return [];
    if (values.length === 0) {
      const meant = nearest(
        label,
        [...names, ...POD_LABELS].filter((name) => name !== label),
      );
      return `No log has the label ${label}. ${didYouMean(meant) ?? `The labels are ${listOf(names, 12)}.`}`;
    }
    const meant = nearest(value, values, 2).map((each) => JSON.stringify(each));
    return `No log has ${label}${operator}${JSON.stringify(value)}. ${didYouMean(meant) ?? `Its values are ${listOf(values, 5)}.`}`;
  });
}
