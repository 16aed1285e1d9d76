import { expect, test } from 'vitest';
import { fc, runs } from '../../test/support/property.ts';
import { prefilterFor, type Literal } from './prefilter.ts';
import { lineEnd } from './reader.ts';

function candidates(text: string, literals: Literal[]) {
  const bytes = Buffer.from(text);
  const nextLine = prefilterFor(literals)(bytes);
  const found = [];
  for (let start = nextLine(0); start < bytes.length; start = nextLine(lineEnd(bytes, start) + 1)) {
    found.push(bytes.toString('utf8', start, lineEnd(bytes, start)));
  }
  return found;
}

test('never misses a line that holds a literal, and gives whole lines in order', () => {
  const text = (minLength: number, maxLength: number) =>
    fc.string({ unit: fc.constantFrom('a', 'b', 'A', '*', ' ', '"', 'é'), minLength, maxLength, size: 'max' });
  const literal = fc.record({ text: text(1, 14), anyCase: fc.boolean() });
  const line = fc.tuple(text(0, 9), fc.nat(5), text(0, 3));
  const property = fc.property(fc.array(literal, { minLength: 1, maxLength: 3 }), fc.array(line), (literals, parts) => {
    const lines = parts.map(([before, index, after]) => `${before}${literals[index]?.text ?? ''}${after}`);
    const holds = (each: string) =>
      literals.some(({ text, anyCase }) =>
        anyCase ? each.toLowerCase().includes(text.toLowerCase()) : each.includes(text),
      );
    const found = candidates(lines.join('\n'), literals);
    expect(found.filter(holds)).toEqual(lines.filter(holds));
    expect(lines).toEqual(expect.arrayContaining(found));
  });
  fc.assert(property, runs(3000));
});

test.each([
  { literals: [{ text: 'lead' }], found: ['new leader', 'elected leader'] },
  { literals: [{ text: 'elected leader' }], found: ['elected leader'] },
  { literals: [{ text: 'timeout', anyCase: true }, { text: 'new l' }], found: ['new leader', 'TimeOut'] },
])('passes over the other lines: $literals', ({ literals, found }) => {
  expect(candidates('elected\nnew leader\nnothing\nTimeOut\nelected leader', literals)).toEqual(found);
});
