import { z } from 'zod';
import { leadFor } from '../../../engine/paths.ts';
import { buildReport } from '../../../engine/report.ts';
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

const role = z.enum(['cause', 'anomaly', 'symptom', 'benign']);

const finding = z.looseObject({
  key: z.string(),
  id: z.string().describe('The diagnosis; explain describes it.'),
  role,
  status: z.enum(['active', 'recovered', 'unknown']),
  confidence: z.enum(['high', 'medium', 'low']),
  title: z.string(),
  explanation: z.string(),
  entities: z.array(entity),
  start: z.string().nullable(),
  end: z.string().nullable(),
  causedBy: z.array(z.string()).describe('Keys of other findings.'),
  evidence: z.array(evidence),
  next: z.array(z.looseObject({ command: z.string(), why: z.string() })),
});

export const analyzeTool = defineTool({
  name: 'analyze',
  description:
    'Says what failed first, what followed, what is noise and what to collect next. Findings come in rank order, each with the files and lines that show it. Start here.',
  input: {
    inputs,
    roles: z.array(role).optional().describe('Only findings with these roles.'),
    about: word.optional().describe('Lead with what harms this object or URL, named as for why.'),
    ...period,
    ...scope,
    ...pagingInput(10, 100),
  },
  output: {
    ...reading,
    verdict: z.enum(['fault', 'inconclusive', 'recovered', 'healthy', 'no-evidence']),
    cluster: z.looseObject({ nodeCount: z.number().optional() }).describe('Unhealthy nodes are listed first.'),
    changes: z.array(z.looseObject({ time: z.string(), description: z.string(), evidence })),
    notGathered: z.array(z.string()),
    findings: z.array(finding),
    ...pagingOutput,
  },
  async run(given, incidents: Incidents) {
    const filter = { ...periodOf(given), node: given.node, namespace: given.namespace };
    const incident = await incidents.open(given.inputs, given.offset === 0);
    const { cluster, findings } = await incident.analysis();
    const chooseLead = given.about === undefined ? undefined : leadFor(given.about, given.namespace, cluster);
    const report = buildReport(cluster, findings, incident.inputs, { ...filter, chooseLead });
    const wanted = report.findings.filter((each) => !given.roles?.length || given.roles.includes(each.role));
    const { items, ...paging } = pageOf(wanted, given);
    const nodes = report.cluster.nodes?.toSorted(
      (a, b) => Number(!!a.ready) - Number(!!b.ready) || b.flags.length - a.flags.length,
    );
    const { verdict, about, changes, coverage } = report;
    const { problems, notGathered } = coverage;
    const summary = { ...report.cluster, nodes, nodeCount: nodes?.length };
    const head = bounded({ inputs: report.inputs, verdict, about, cluster: summary, changes, notGathered, problems });
    return { ...head, findings: items, ...paging };
  },
});
