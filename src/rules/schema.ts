import { z } from 'zod';
import { MIN_ANCHOR_LENGTH } from '../model/signal.ts';

export const RULES_VERSION = 1;

const id = z.string().regex(/^[a-z\d][a-z\d-]*\/[a-z\d][a-z\d-]*$/, 'must look like area/name, in lower case');
const text = z.string().min(1);

const effect = z.union([
  id.transform((effectId) => ({ id: effectId, scope: 'cluster' as const, within: undefined })),
  z.strictObject({
    id,
    scope: z.enum(['pod', 'node', 'cluster', 'quoted']).default('cluster'),
    within: text.optional(),
  }),
]);

const rule = z.strictObject({
  id,
  message: z
    .string()
    .min(MIN_ANCHOR_LENGTH, `must be a literal piece of the line, at least ${MIN_ANCHOR_LENGTH} characters long`)
    .regex(/^[ !#-[\]-~]*$/, 'must be plain ASCII without " or \\, which logs escape; put those in pattern'),
  pattern: text.optional(),
  role: z.enum(['cause', 'symptom', 'benign']).default('cause'),
  title: text.optional(),
  explanation: text.optional(),
  confidence: z.enum(['high', 'medium', 'low']).default('high'),
  component: text.default('Own rules'),
  fix: text.optional(),
  bug: z.url({ protocol: /^https?$/, error: 'must be an http or https URL' }).optional(),
  explains: z.array(effect).default([]),
  next: z.array(z.strictObject({ command: text, why: text })).default([]),
  samples: z.array(text).min(1, 'must hold at least one line that the rule matches'),
});

export const ruleFile = z.strictObject({ version: z.literal(RULES_VERSION), rules: z.array(rule) });

export type UserRule = z.output<typeof rule>;
