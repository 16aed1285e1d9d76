import { compareText } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { objectAt, type Json, type JsonObject } from '../../model/json.ts';
import { asText, entriesAt, objectsAt, textAt, textsAt } from '../fields.ts';

export type ObjectFilter = (object: JsonObject) => boolean;

const EXISTENCE = /^(!?)\s*([\w./-]+)$/;
const COMPARISON = /^([\w./-]+)\s*(==?|!=|<|>)\s*([\w.-]*)$/;
const MEMBERSHIP = /^([\w./-]+)\s+(in|notin)\s*\(([\w.,\s-]*)\)$/;
const COMMA_OUTSIDE_PARENTHESES = /,(?![^(]*\))/;

/** Reads `a=b,c!=d,e in (f,g),!h`. */
export function labelFilter(selector: string): ObjectFilter {
  if (!selector.trim()) return () => true;
  const tests = selector.split(COMMA_OUTSIDE_PARENTHESES).map((term) => parseRequirement(term.trim()));
  return (object) => {
    const labels = objectAt(object, 'metadata', 'labels');
    return tests.every(({ key, accepts }) => accepts(Object.hasOwn(labels, key) ? asText(labels[key]) : undefined));
  };
}

function parseRequirement(term: string): { key: string; accepts: (value: string | undefined) => boolean } {
  const [, negation, bareKey] = EXISTENCE.exec(term) ?? [];
  if (bareKey) return { key: bareKey, accepts: (value) => (value === undefined) === (negation === '!') };

  const [, key, operator, operand = ''] = COMPARISON.exec(term) ?? MEMBERSHIP.exec(term) ?? [];
  if (!key) {
    throw new UsageError(
      `cannot read "${term}" in the label selector. Write key=value, key!=value, key, !key or key in (a,b).`,
    );
  }
  if (operator === '<') return { key, accepts: (value) => !!value && Number(value) < Number(operand) };
  if (operator === '>') return { key, accepts: (value) => !!value && Number(value) > Number(operand) };
  const values = new Set<string | undefined>(operand.split(',').map((value) => value.trim()));
  const excludes = operator === '!=' || operator === 'notin';
  return { key, accepts: (value) => values.has(value) !== excludes };
}

/** An object's selector, either a plain map or `matchLabels` and `matchExpressions`, in the syntax of `-l`. */
export function formatSelector(selector: Json | undefined): string {
  const { matchLabels, matchExpressions, ...plain } = objectAt(selector);
  const labels = entriesAt(matchLabels ?? plain).map(([key, value]) => ({ key, text: `${key}=${value}` }));
  const expressions = objectsAt(matchExpressions).map((each) => ({
    key: textAt(each, 'key'),
    text: formatExpression(each),
  }));
  return [...labels, ...expressions]
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ text }) => text)
    .join(',');
}

function formatExpression(expression: JsonObject): string {
  const [key, operator] = [textAt(expression, 'key'), textAt(expression, 'operator')];
  if (operator === 'Exists') return key;
  if (operator === 'DoesNotExist') return `!${key}`;
  return `${key} ${operator.toLowerCase()} (${textsAt(expression, 'values').sort().join(',')})`;
}
