import { readFileSync } from 'node:fs';
import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { damaged, fc, runs } from '../../test/support/property.ts';
import { SUBSYSTEMS } from '../knowledge/index.ts';
import { readRules } from './read.ts';
import { subsystemOf } from './subsystem.ts';

const KNOWN = SUBSYSTEMS.flatMap(({ diagnoses }) => diagnoses.map(({ id }) => id));
const SAMPLE = readFileSync('samples/rules.yaml', 'utf8');

function outcomeOf(text: string) {
  try {
    return subsystemOf(readRules([{ file: 'own.yaml', text }], KNOWN)) && 'read';
  } catch (error) {
    return String(error);
  }
}

test('a damaged rule file is read, or refused by its name', () => {
  expect(outcomeOf(SAMPLE)).toBe('read');
  const property = fc.property(damaged(SAMPLE), (text) => {
    expect(outcomeOf(text)).toMatch(/^read$|^UsageError: own\.yaml:/);
  });
  fc.assert(property);
});

test('a field of any type is read, or refused with its line', () => {
  const rule = { id: 'own/seal', message: 'the seal is broken', samples: ['the seal is broken'] };
  const field = fc.constantFrom(...Object.keys(rule), 'pattern', 'role', 'title', 'bug', 'explains', 'next');
  const property = fc.property(field, fc.jsonValue({ maxDepth: 2 }), (name, value) => {
    expect(outcomeOf(dump({ version: 1, rules: [{ ...rule, [name]: value }] }))).toMatch(
      /^read$|^UsageError: own\.yaml:\d+: /,
    );
  });
  fc.assert(property, runs(50));
});
