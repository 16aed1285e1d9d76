// The stages that drop lines: by their text, as in `|= "error"`, and by their labels, as in `| status >= 500`.
import { BlockList, isIP } from 'node:net';
import { parseNumber } from '../../formats/go-values.ts';
import { parseDuration } from '../../formats/time.ts';
import { patternTest } from './pattern.ts';
import { anyOf, matchesWhole, searchFor, type TextTest } from './regex.ts';
import type { Scanner } from './scanner.ts';
import {
  markError,
  type ComparisonOperator,
  type LabelMatcher,
  type PipelineLine,
  type PipelineStage,
} from './syntax.ts';

/** Reads `|= "a" or "b"` and its kin, if one comes next. */
export function readLineFilter(scanner: Scanner): PipelineStage | undefined {
  const operator = scanner.take('|=', '!=', '|~', '!~', '|>', '!>');
  if (!operator) return undefined;
  const choices: TextTest[] = [];
  do choices.push(readChoice(scanner, operator));
  while (scanner.take('or'));
  const wanted = operator.startsWith('|');
  return {
    apply: ({ line }) => choices.some((choice) => choice.test(line)) === wanted,
    literals: wanted ? anyOf(choices.map(({ literals }) => literals)) : undefined,
  };
}

function readChoice(scanner: Scanner, operator: string): TextTest {
  if (operator.endsWith('~')) return scanner.string(searchFor);
  if (operator.endsWith('>')) return scanner.string(patternTest);
  return (
    readAddressTest(scanner) ??
    scanner.string((text) => ({ test: (line) => line.includes(text), literals: [{ text }] }))
  );
}

const IPV4 = /(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\d)/g;
const IPV6 = /(?<![\da-f:])[\da-f]{0,4}:[\da-f:]{1,40}/gi;

/** Reads `ip("10.0.0.0/8")`, if it comes next: a test for text that holds such an address. */
function readAddressTest(scanner: Scanner): TextTest | undefined {
  if (!scanner.take('ip')) return undefined;
  scanner.expect('(');
  const test = scanner.string(addressTest);
  scanner.expect(')');
  return test;
}

function addressTest(text: string): TextTest {
  const [, first = '', bits, last] = /^([^/-]+)(?:\/(\d+)|-(.+))?$/.exec(text) ?? [];
  if (!isIP(first)) throw new Error('expected an address, a range such as 10.0.0.1-10.0.0.9, or a subnet');
  const family = isIP(first) === 6 ? 'ipv6' : 'ipv4';
  const addresses = new BlockList();
  if (bits) addresses.addSubnet(first, Number(bits), family);
  else addresses.addRange(first, last ?? first, family);
  const candidates = family === 'ipv6' ? IPV6 : IPV4;
  return {
    test: (line) => (line.match(candidates) ?? []).some((found) => isIP(found) > 0 && addresses.check(found, family)),
  };
}

type Condition = (row: PipelineLine) => boolean;

export const COMPARE: Record<ComparisonOperator, (left: number, right: number) => boolean> = {
  '==': (left, right) => left === right,
  '!=': (left, right) => left !== right,
  '>=': (left, right) => left >= right,
  '<=': (left, right) => left <= right,
  '>': (left, right) => left > right,
  '<': (left, right) => left < right,
};

/** Reads what follows `label` in `label=~"value"`. */
export function readMatcher(scanner: Scanner, label: string): LabelMatcher {
  const operator = scanner.take('=~', '!~', '!=', '=') ?? scanner.failExpecting('=, !=, =~ or !~');
  return readMatcherValue(scanner, label, operator);
}

function readMatcherValue(scanner: Scanner, label: string, operator: LabelMatcher['operator']): LabelMatcher {
  return scanner.string((value) => {
    const matches = operator.endsWith('~') ? matchesWhole(value) : (text: string) => text === value;
    return { label, operator, value, test: operator.startsWith('!') ? (text) => !matches(text) : matches };
  });
}

export function readLabelFilter(scanner: Scanner): Condition {
  return scanner.nested(() => {
    const choices: Condition[] = [];
    do {
      const parts = [readOperand(scanner)];
      while (scanner.take('and')) parts.push(readOperand(scanner));
      choices.push(allOf(parts));
    } while (scanner.take('or'));
    return (row) => choices.some((choice) => choice(row));
  });
}

// Every part runs, as in Loki, since any of them may mark the line.
function allOf(parts: Condition[]): Condition {
  return (row) => parts.filter((part) => part(row)).length === parts.length;
}

// In Loki's grammar a comma or a space, unlike `and`, takes in all that follows: `a, b or c` is `a and (b or c)`.
function readOperand(scanner: Scanner): Condition {
  const first = readComparison(scanner);
  const continues = scanner.take(',') ?? scanner.peek(/(?!(?:and|or)\b)[A-Za-z_(]/y);
  return continues ? allOf([first, readLabelFilter(scanner)]) : first;
}

function readComparison(scanner: Scanner): Condition {
  if (scanner.take('(')) {
    const inner = readLabelFilter(scanner);
    scanner.expect(')', '"and", "or" or ")"');
    return inner;
  }
  const label = scanner.label();
  const operator =
    scanner.take('=~', '!~', '==', '!=', '>=', '<=', '=', '>', '<') ??
    scanner.failExpecting('=, !=, =~, !~, ==, >, >=, < or <=');
  const address = operator === '=' || operator === '!=' ? readAddressTest(scanner) : undefined;
  if (address) return ({ labels }) => labels.has(label) && address.test(labels.get(label)!) === (operator === '=');
  const isText = (operator === '=' || operator === '!=') && !scanner.peek(/[\d.+-]/y);
  if (operator === '=~' || operator === '!~' || isText) {
    const matcher = readMatcherValue(scanner, label, operator);
    return ({ labels }) => matcher.test(labels.get(label) ?? '');
  }
  return readBound(scanner, label, operator === '=' ? '==' : operator);
}

/** The bound's unit decides how the label is read: as a number, a duration or a size. */
function readBound(scanner: Scanner, label: string, comparison: ComparisonOperator): Condition {
  const { position } = scanner;
  const expected = 'a number, a duration such as 250ms or a size such as 2MB';
  const text = scanner.quantity(expected);
  const parse =
    [parseNumber, parseSignedDuration, parseSize].find((each) => each(text) !== undefined) ??
    scanner.fail(`expected ${expected}, found ${text}`, position);
  const bound = parse(text)!;
  return (row) => {
    const written = row.labels.get(label);
    if (written === undefined) return false;
    const value = parse(written);
    if (value === undefined) markError(row, 'LabelFilterErr');
    return value === undefined || COMPARE[comparison](value, bound);
  };
}

// In whole nanoseconds, so that 1.1s equals 1100ms.
function parseSignedDuration(text: string): number | undefined {
  const ms = text === '0' ? 0 : parseDuration(text.replace(/^[+-]/, ''));
  return ms === undefined ? undefined : Math.round(ms * (text.startsWith('-') ? -1e6 : 1e6));
}

function parseSize(text: string): number | undefined {
  const [, amount, prefix, binary] = /^(\d[\d,]*(?:\.\d*)?) ?(?:([kmgtpe])(i)?)?b?$/.exec(text.toLowerCase()) ?? [];
  if (!amount) return undefined;
  const unit = (binary ? 1024 : 1000) ** (prefix ? 'kmgtpe'.indexOf(prefix) + 1 : 0);
  return Math.floor(Number(amount.replaceAll(',', '')) * unit);
}
