import { BlockList, isIP } from 'node:net';
import { patternTest } from './pattern.ts';
import { anyOf, searchFor, type TextTest } from './regex.ts';
import type { Scanner } from './scanner.ts';
import type { PipelineStage } from './syntax.ts';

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
export function readAddressTest(scanner: Scanner): TextTest | undefined {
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
