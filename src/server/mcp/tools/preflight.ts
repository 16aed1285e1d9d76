import { z } from 'zod';
import { preflight } from '../../../preflight/preflight.ts';
import type { Incidents } from '../incident.ts';
import {
  bounded,
  defineTool,
  entity,
  evidence,
  inputs,
  pageOf,
  pagingInput,
  pagingOutput,
  reading,
  word,
} from '../tool.ts';

const SEVERITIES = ['blocker', 'warning', 'note'] as const;

export const preflightTool = defineTool({
  name: 'preflight',
  description:
    'Says what would block or endanger an upgrade of the cluster, or the drain of one node. A check whose objects are not in the input is unknown, never passed.',
  input: {
    inputs,
    to: word.optional().describe('A version such as 4.17 or 1.32. Default: the next minor version.'),
    drain: word.optional().describe('Ask about draining this node instead.'),
    ...pagingInput(20, 100),
  },
  output: {
    ...reading,
    verdict: z.enum(['blocked', 'unknown', 'at-risk', 'ready']),
    checks: z.array(
      z.looseObject({
        id: z.string(),
        result: z.enum(['skipped', 'blocker', 'unknown', 'warning', 'passed']),
        unseen: z.array(z.looseObject({ what: z.string(), collect: z.string() })),
      }),
    ),
    obstacles: z
      .array(
        z.looseObject({
          check: z.string(),
          severity: z.enum(SEVERITIES),
          title: z.string(),
          entities: z.array(entity),
          evidence: z.array(evidence),
          remedy: z.string().optional(),
        }),
      )
      .describe('Blockers first; paged.'),
    ...pagingOutput,
  },
  async run(given, incidents: Incidents) {
    const incident = await incidents.open(given.inputs, given.offset === 0);
    const result = preflight(await incident.clusterForPreflight(), incident.inputs, given);
    const all = result.checks
      .flatMap(({ id, obstacles }) => obstacles.map((obstacle) => ({ check: id, ...obstacle })))
      .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
    const { items, ...paging } = pageOf(all, given);
    const checks = result.checks.map((check) => ({ ...check, obstacles: check.obstacles.length }));
    return { ...bounded({ ...result, checks }), obstacles: items, ...paging };
  },
});
