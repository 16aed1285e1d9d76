// The parts that several tools' schemas share. Objects are loose, since fields may be added to results.
import { z } from 'zod';
import { parseTime } from '../../formats/time.ts';
import { UsageError } from '../../model/errors.ts';
import type { Time } from '../../model/time.ts';

export const word = z.string().min(1).max(4096);

export const inputs = z
  .array(word)
  .max(20)
  .optional()
  .describe('Files or folders inside the served paths, read as one incident. Default: all of the served paths.');

export const period = {
  since: word.optional().describe('A UTC time such as 2024-10-24T13:05:00Z.'),
  until: word.optional().describe('A UTC time.'),
};

export const scope = { node: word.optional(), namespace: word.optional() };

export const entity = z.looseObject({ kind: z.string(), name: z.string(), namespace: z.string().optional() });

export const place = z.looseObject({
  input: z.number().describe('An index into inputs.'),
  file: z.string().describe('Relative to that input.'),
  line: z.number().describe('From 1, after decompression.'),
});

export const evidence = place.extend({ text: z.string() });

export const reading = {
  inputs: z.array(z.string()),
  problems: z.array(z.looseObject({ file: z.string(), reason: z.string() })).describe('What could not be read.'),
};

export function periodOf(given: { since?: string; until?: string }): { since?: Time; until?: Time } {
  const [since, until] = [timeOf(given.since), timeOf(given.until)];
  if (since !== undefined && until !== undefined && since > until) throw new UsageError('since is after until.');
  return { since, until };
}

function timeOf(text: string | undefined): Time | undefined {
  if (text === undefined) return undefined;
  const time = parseTime(text);
  if (time === undefined) throw new UsageError(`${text} is no time. Give one such as 2024-10-24T13:05:00Z.`);
  return time;
}
