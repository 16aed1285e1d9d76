import { z } from 'zod';
import { LANES, timeline } from '../../../timeline/timeline.ts';
import { trace } from '../../../timeline/trace/trace.ts';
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
  period,
  periodOf,
  reading,
  scope,
  word,
} from '../tool.ts';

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

const step = z.looseObject({
  name: z.string(),
  state: z.string().describe('reached, failed, missing, or unknown where no source in the input would show it.'),
  time: z.string().nullable(),
  delaySeconds: z.number().nullable(),
  late: z.boolean(),
  note: z.string().nullable(),
  evidence: evidence.nullable(),
});

export const traceTool = defineTool({
  name: 'trace',
  description:
    "Follows one pod, machine or node through every component's logs and objects, and says which step was late, failed or never came.",
  input: {
    inputs,
    kind: z.enum(['pod', 'machine', 'node']),
    name: word,
    namespace: word.optional(),
    ...pagingInput(50, 200),
  },
  output: {
    ...reading,
    entity,
    node: z.string().nullable(),
    steps: z.array(step),
    alongside: z.array(z.looseObject({ time: z.string(), what: z.string(), evidence: evidence.nullable() })),
    siblings: z
      .array(z.looseObject({ name: z.string(), steps: z.array(step) }))
      .describe('For a machine, one of its set that did become a node.'),
    ...pagingOutput,
  },
  async run(given, incidents: Incidents) {
    const { kind, name, namespace } = given;
    const incident = await incidents.open(given.inputs);
    const { steps, siblings, ...head } = await incident.results.get(['trace', kind, name, namespace], () =>
      trace(kind, name, incident.inputs, { ...incident.settings, namespace }),
    );
    const { items, ...paging } = pageOf(steps, given);
    return { ...bounded({ ...head, siblings: siblings.slice(0, 1) }), steps: items, ...paging };
  },
});
