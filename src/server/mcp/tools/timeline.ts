import { z } from 'zod';
import { LANES, timeline } from '../../../timeline/timeline.ts';
import type { Incidents } from '../incident.ts';
import { bounded, pageOf, pagingInput, pagingOutput } from '../page.ts';
import { entity, evidence, inputs, period, periodOf, reading, scope, word } from '../schemas.ts';
import { defineTool } from '../tool.ts';

const stretch = { start: z.string(), end: z.string().nullable(), evidence: evidence.nullable() };

export const timelineTool = defineTool({
  name: 'timeline',
  description:
    'Lists states over time on one clock, by start: upgrades, reboots, operator conditions, etcd leaders, alerts, pods. An end of null means that it is not known to be over.',
  input: {
    inputs,
    kinds: z
      .array(word)
      .max(20)
      .optional()
      .describe(`Only these kinds of object, or lanes: ${LANES.join(', ')}.`),
    ...period,
    ...scope,
    ...pagingInput(50, 200),
  },
  output: {
    ...reading,
    now: z.string().nullable().describe('The moment of gathering.'),
    findings: z
      .array(z.looseObject({ id: z.string(), role: z.string(), title: z.string(), ...stretch }))
      .describe('The leading findings, on the first page.'),
    intervals: z.array(z.looseObject({ lane: z.string(), entity, state: z.string(), level: z.string(), ...stretch })),
    ...pagingOutput,
  },
  async run(given, incidents: Incidents) {
    const filter = { ...periodOf(given), node: given.node, namespace: given.namespace, kinds: given.kinds };
    const incident = await incidents.open(given.inputs);
    const { intervals, findings, ...head } = await incident.results.get(['timeline', filter], () =>
      timeline(incident.inputs, { ...incident.settings, ...filter }),
    );
    const { items, ...paging } = pageOf(intervals, given);
    return { ...bounded({ ...head, findings: given.offset === 0 ? findings : [] }), intervals: items, ...paging };
  },
});
