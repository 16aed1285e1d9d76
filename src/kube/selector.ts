// Label selectors, in each form: a Service's plain map, `matchLabels` with `matchExpressions`, and the text of `-l`.
import { compareText } from '../model/collections.ts';
import { UsageError } from '../model/errors.ts';
import { arrayAt, objectAt, stringAt, type Json, type JsonObject } from '../model/json.ts';

export interface Requirement {
  key: string;
  /** `In`, `NotIn`, `Exists`, `DoesNotExist`, `Gt` or `Lt`. */
  operator: string;
  values: string[];
}

/** YAML written by hand leaves `version: 2` and `canary: true` unquoted. */
export function labelValue(value: Json | undefined): string | undefined {
  return value === undefined || typeof value === 'object' ? undefined : String(value);
}

export function requirementsOf(selector: Json | undefined): Requirement[] {
  const { matchLabels, matchExpressions, ...plain } = objectAt(selector);
  const equalities = Object.entries(matchLabels || matchExpressions ? objectAt(matchLabels) : plain);
  return [
    ...equalities.map(([key, value]) => ({ key, operator: 'In', values: [labelValue(value) ?? ''] })),
    ...arrayAt(matchExpressions).map((expression) => ({
      key: stringAt(expression, 'key') ?? '',
      operator: stringAt(expression, 'operator') ?? '',
      values: arrayAt(expression, 'values').map((value) => labelValue(value) ?? ''),
    })),
  ];
}

const EXISTENCE = /^(!?)\s*([\w./-]+)$/;
const COMPARISON = /^([\w./-]+)\s*(==?|!=|<|>)\s*([\w.-]*)$/;
const MEMBERSHIP = /^([\w./-]+)\s+(in|notin)\s*\(([\w.,\s-]*)\)$/;
const COMMA_OUTSIDE_PARENTHESES = /,(?![^(]*\))/;
const OPERATORS: Record<string, string> = { '!=': 'NotIn', notin: 'NotIn', '<': 'Lt', '>': 'Gt' };

/** Reads `a=b,c!=d,e in (f,g),!h`. */
export function parseSelector(text: string): Requirement[] {
  return text.trim() ? text.split(COMMA_OUTSIDE_PARENTHESES).map((term) => parseRequirement(term.trim())) : [];
}

function parseRequirement(term: string): Requirement {
  const [, negation, bareKey] = EXISTENCE.exec(term) ?? [];
  if (bareKey) return { key: bareKey, operator: negation ? 'DoesNotExist' : 'Exists', values: [] };
  const [, key, sign = '', operand = ''] = COMPARISON.exec(term) ?? MEMBERSHIP.exec(term) ?? [];
  if (!key) {
    throw new UsageError(
      `cannot read "${term}" in the label selector. Write key=value, key!=value, key, !key or key in (a,b).`,
    );
  }
  return { key, operator: OPERATORS[sign] ?? 'In', values: operand.split(',').map((value) => value.trim()) };
}

export function meets({ key, operator, values }: Requirement, labels: JsonObject): boolean {
  const value = Object.hasOwn(labels, key) ? labelValue(labels[key] ?? '') : undefined;
  if (value === undefined) return operator === 'NotIn' || operator === 'DoesNotExist';
  if (operator === 'Gt') return value !== '' && Number(value) > Number(values[0]);
  if (operator === 'Lt') return value !== '' && Number(value) < Number(values[0]);
  return operator === 'Exists' || (values.includes(value) ? operator === 'In' : operator === 'NotIn');
}

/**
 * An empty selector matches everything. A Service is the exception, where it selects nothing; callers check that
 * themselves.
 */
export function matches(selector: Json | undefined, labels: JsonObject): boolean {
  return requirementsOf(selector).every((requirement) => meets(requirement, labels));
}

/** In the syntax of `kubectl -l`. */
export function formatRequirement(requirement: Requirement): string {
  const { key, operator, values } = requirement;
  return operator === 'In' && values.length === 1 ? `${key}=${values[0]}` : formatExpression(requirement);
}

function formatExpression({ key, operator, values }: Requirement): string {
  if (operator === 'Exists') return key;
  if (operator === 'DoesNotExist') return `!${key}`;
  return `${key} ${operator.toLowerCase()} (${values.toSorted().join(',')})`;
}

export function formatRequirements(selector: Json | undefined): string {
  return requirementsOf(selector).map(formatRequirement).join(',');
}

/** Exactly as `oc` prints a selector: sorted by key, and with an expression of one value still written `a in (b)`. */
export function formatSelector(selector: Json | undefined): string {
  const requirements = requirementsOf(selector);
  const labelCount = requirements.length - arrayAt(selector, 'matchExpressions').length;
  return requirements
    .map((each, index) => ({ key: each.key, text: (index < labelCount ? formatRequirement : formatExpression)(each) }))
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ text }) => text)
    .join(',');
}
