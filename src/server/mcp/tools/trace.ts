import { z } from 'zod';
import { trace } from '../../../timeline/trace/trace.ts';
import type { Incidents } from '../incident.ts';
import { bounded, pageOf, pagingInput, pagingOutput } from '../page.ts';
import { entity, evidence, inputs, reading, word } from '../schemas.ts';
import { defineTool } from '../tool.ts';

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
