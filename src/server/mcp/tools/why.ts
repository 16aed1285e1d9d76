import { z } from 'zod';
import { explanationOf, explanations } from '../../../engine/explain.ts';
import { loadKnowledge } from '../../../engine/knowledge.ts';
import { why } from '../../../why/why.ts';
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

const state = z.enum(['sound', 'broken', 'unknown']);
const MOST_FINDINGS = 5;

const hop = z.looseObject({
  step: z.string(),
  entity,
  state,
  says: z.string(),
  depth: z.number().describe('How many calls away from the start.'),
  origin: z.boolean().optional().describe('The fault lies here; other broken hops follow from it.'),
  evidence: z.array(evidence),
  findings: z.array(z.string()).describe("Keys of analyze's findings."),
  collect: z.string().optional().describe('What would settle an unknown hop.'),
});

export const whyTool = defineTool({
  name: 'why',
  description:
    'For a workload, pod, Service, route, node, operator or URL: walks its path, and shows each hop as sound, broken or unknown. For a diagnosis id: says whether it was found, set aside, ruled out or could not be checked. For a finding key: says why it has its role.',
  input: {
    what: word.describe(
      'NAME, KIND/NAME, KIND/NAMESPACE/NAME, a URL, an id such as etcd/slow-disk, or a key such as f3.',
    ),
    inputs,
    ...period,
    ...scope,
    ...pagingInput(60, 200),
  },
  output: {
    ...reading,
    type: z.enum(['path', 'diagnosis', 'finding']),
    answer: z.string(),
    paths: z.array(z.looseObject({ about: entity, state })).optional(),
    hops: z.array(hop).describe('Those of all the paths, in order; paged.'),
    outcome: z.enum(['found', 'over', 'set-aside', 'ruled-out', 'unchecked']).optional(),
    findings: z
      .array(z.looseObject({ key: z.string(), title: z.string() }))
      .describe('The first few; ask by key for others.'),
    ...pagingOutput,
  },
  async run(given, incidents: Incidents) {
    const filter = { ...periodOf(given), node: given.node, namespace: given.namespace };
    const incident = await incidents.open(given.inputs);
    const { answer } = why(given.what, await incident.analysis(), incident.inputs, filter);
    const paths = answer.type === 'path' ? answer.paths : undefined;
    const { items, ...paging } = pageOf(paths?.flatMap(({ hops }) => hops) ?? [], given);
    const findings = given.offset > 0 ? [] : pageOf(answer.findings, { offset: 0, limit: MOST_FINDINGS }).items;
    const head = bounded({ ...answer, findings: [], paths: paths?.map((path) => ({ ...path, hops: undefined })) });
    return { ...head, findings, hops: items, ...paging };
  },
});

const links = z.array(z.looseObject({ id: z.string() })).optional();

export const explainTool = defineTool({
  name: 'explain',
  description:
    'Describes one diagnosis: how it shows, what it can cause or follow from, and how it is usually fixed. Without an id, lists them all.',
  input: { id: word.optional().describe("A finding's id, such as etcd/slow-disk."), ...pagingInput(200, 200) },
  output: {
    diagnoses: z.array(
      z.looseObject({
        id: z.string(),
        summary: z.string(),
        details: z.string().optional(),
        fix: z.string().optional(),
        explains: links,
        explainedBy: links,
      }),
    ),
    ...pagingOutput,
  },
  async run(given, _context: undefined) {
    const knowledge = await loadKnowledge();
    if (given.id) return { diagnoses: [explanationOf(given.id, knowledge)], total: 1, nextOffset: null };
    const summaries = explanations(knowledge).map(({ id, summary }) => ({ id, summary }));
    const { items, ...paging } = pageOf(summaries, given);
    return { diagnoses: items, ...paging };
  },
});
