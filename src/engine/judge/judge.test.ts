import { expect, test } from 'vitest';
import { aCluster, at } from '../../../test/support/cluster.ts';
import type { Diagnosis, Draft, Subsystem } from '../../model/diagnosis.ts';
import type { Activity } from '../../model/interval.ts';
import { minutes } from '../../model/time.ts';
import { joinInputs } from '../analyze.ts';
import { knowledgeOf } from '../knowledge.ts';
import { buildReport } from '../report.ts';
import { judge } from './judge.ts';

const time = (clock: string) => Date.parse(at(clock));
const evidence = [{ input: 0, file: 'f', line: 1, text: 'x' }];
const node = (name: string) => [{ kind: 'Node', name }];

/** A diagnosis with one finding, on node `a` from `from` to `to`, or until now. */
function fault(
  id: string,
  from: string,
  to: string | undefined,
  own: Partial<Diagnosis> = {},
  draft: Partial<Draft> = {},
): Diagnosis {
  const span = {
    start: time(from),
    end: to ? time(to) : undefined,
    status: to ? ('recovered' as const) : ('active' as const),
  };
  const found: Draft = {
    title: id,
    explanation: '',
    confidence: 'high',
    entities: node('a'),
    evidence,
    ...span,
    ...draft,
  };
  return {
    id,
    summary: '',
    component: '',
    fix: '',
    details: '',
    signals: [],
    canBeRoot: true,
    find: () => [found],
    ...own,
  };
}

async function judged(diagnoses: Diagnosis[], rest: Partial<Subsystem> = {}) {
  const edges = diagnoses.flatMap(({ id, explained = [] }: any) =>
    explained.map((effect: string) => ({ cause: id, effect, scope: 'node' })),
  );
  const cluster = await joinInputs(
    [aCluster().nodes('a', 'b').input()],
    knowledgeOf([{ diagnoses, edges, reads: ['nodes'], ...rest }]),
    {},
  );
  const report = buildReport(cluster, judge(cluster), [], {});
  const idOf = (key: string) => report.findings.find((finding) => finding.key === key)?.id;
  return {
    ...report,
    roles: report.findings.map(({ id, role, causedBy }) => [role, id, ...causedBy.map(idOf)].join(' ')),
  };
}

const explains = (...explained: string[]) => ({ explained }) as Partial<Diagnosis>;

test.each([
  { when: 'it follows on that node', effect: fault('y', '10:02', undefined), roles: ['cause x', 'symptom y x'] },
  { when: 'it began first', effect: fault('y', '09:00', undefined), roles: ['cause x', 'cause y'] },
  {
    when: 'it is elsewhere',
    effect: fault('y', '10:02', undefined, {}, { entities: node('b') }),
    roles: ['cause y', 'cause x'],
  },
])('an effect when $when', async ({ effect, roles }) => {
  expect((await judged([fault('x', '10:00', undefined, explains('y')), effect])).roles).toEqual(roles);
});

test('a cause that was long over explains nothing, and ranks last', async () => {
  const { roles } = await judged([fault('x', '08:00', '08:05', explains('y')), fault('y', '10:00', undefined)]);
  expect(roles).toEqual(['cause y', 'cause x']);
});

test('in a loop the earlier finding is the cause, and shortcuts are left out', async () => {
  const loop = [
    fault('y', '10:00:30', undefined, explains('x', 'z')),
    fault('x', '10:00', undefined, explains('y', 'z')),
    fault('z', '10:01', undefined),
  ];
  expect((await judged(loop)).roles).toEqual(['cause x', 'symptom y x', 'symptom z y']);
});

test('a sign that is harmless alone becomes a cause when harm follows', async () => {
  const sign = fault('x', '10:00', '10:01', explains('y'), { harmless: { why: 'nothing followed', unless: 'harm' } });
  expect(await judged([sign])).toMatchObject({ roles: ['benign x'], verdict: 'healthy' });
  expect(await judged([sign, fault('y', '10:01', '10:03')])).toMatchObject({
    roles: ['cause x', 'symptom y x'],
    verdict: 'recovered',
  });
});

const defect = (type: string, name: string) => ({ type, object: { kind: 'Deployment', name, namespace: 'shop' } });

test.each([
  { when: 'they name one defect', other: { defect: defect('quota-pods', 'a') }, causes: 1 },
  { when: 'they name two', other: { defect: defect('quota-pods', 'b') }, causes: 2 },
  {
    when: 'one is a doubt about the same workload',
    other: { entities: [defect('', 'a').object], confidence: 'low' },
    causes: 1,
  },
  { when: 'the doubt is about another', other: { entities: [defect('', 'b').object], confidence: 'low' }, causes: 2 },
])('two findings are $causes causes when $when', async ({ other, causes }) => {
  const first = fault('x', '10:00', undefined, {}, { defect: defect('quota-pods', 'a') });
  const { findings } = await judged([first, fault('y', '10:00', undefined, {}, other as Partial<Draft>)]);
  expect(findings.filter(({ role }) => role === 'cause')).toHaveLength(causes);
});

test('a latent defect is a risk until harm is linked to it', async () => {
  const risk = fault('x', '10:00', undefined, explains('y'), { defect: defect('t', 'a'), latent: 'It will fail.' });
  expect(await judged([risk])).toMatchObject({ verdict: 'healthy', findings: [{ role: 'benign', latent: true }] });
  const { findings } = await judged([risk, fault('y', '10:01', undefined)]);
  expect(findings.map(({ role, latent }) => [role, latent])).toEqual([
    ['cause', undefined],
    ['symptom', undefined],
  ]);
});

test('of two causes with equal harm, the later is first', async () => {
  expect((await judged([fault('x', '08:00', undefined), fault('y', '11:00', undefined)])).roles).toEqual([
    'cause y',
    'cause x',
  ]);
});

test('harm that cannot be a root leaves the verdict open', async () => {
  expect(await judged([fault('y', '10:00', undefined, { canBeRoot: false })])).toMatchObject({
    roles: ['symptom y'],
    verdict: 'inconclusive',
  });
});

const reboot = (from: string, to?: string): Activity => ({
  kind: 'reboot',
  description: 'a reboot',
  entities: node('a'),
  start: time(from),
  end: to ? time(to) : undefined,
  usualMs: minutes(20),
  evidence,
});

test.each([
  { when: 'it lies inside', from: '10:01', to: '10:04', reboots: [reboot('10:00', '10:05')], role: 'benign' },
  { when: 'it outlasts it', from: '10:01', to: '10:15', reboots: [reboot('10:00', '10:05')], role: 'cause' },
  { when: 'it began before', from: '09:50', to: '10:04', reboots: [reboot('10:00', '10:05')], role: 'cause' },
  {
    when: 'two in a row cover it',
    from: '10:01',
    to: '10:10',
    reboots: [reboot('10:00', '10:05'), reboot('10:06', '10:11')],
    role: 'benign',
  },
  {
    when: 'two with a gap do not',
    from: '10:01',
    to: '10:24',
    reboots: [reboot('10:00', '10:05'), reboot('10:20', '10:25')],
    role: 'cause',
  },
  { when: 'it still runs, in time', from: '11:51', to: undefined, reboots: [reboot('11:50')], role: 'benign' },
  { when: 'it still runs, overdue', from: '11:01', to: undefined, reboots: [reboot('11:00')], role: 'cause' },
])('with a planned reboot, a finding is $role when $when', async ({ from, to, reboots, role }) => {
  const finding = fault('x', from, to, { excusedBy: [{ activity: 'reboot', scope: 'node' }] });
  expect((await judged([finding], { activities: [() => reboots] })).roles).toEqual([`${role} x`]);
});

test('a diagnosis that throws is reported, and the others still run', async () => {
  const find = () => {
    throw new Error('boom');
  };
  const { roles, coverage } = await judged([fault('x', '10:00', undefined, { find }), fault('y', '10:00', undefined)]);
  expect(roles).toEqual(['cause y']);
  expect(coverage.problems).toEqual([{ file: '', reason: expect.stringMatching(/^x failed.*boom$/) }]);
});

const pasted = (id: string, draft: Partial<Draft> = {}, own: Partial<Diagnosis> = {}) =>
  fault(id, '10:00', undefined, own, { chosen: true, ...draft });

test.each([
  {
    when: 'two kinds are unrelated',
    all: [pasted('x'), pasted('y', { confidence: 'medium' })],
    are: { x: 'medium', y: 'low' },
  },
  {
    when: 'one explains something',
    all: [pasted('x', {}, explains('z')), pasted('y'), pasted('z')],
    are: { x: 'high', y: 'medium' },
  },
  { when: 'the other is doubtful', all: [pasted('x'), pasted('y', { confidence: 'low' })], are: { x: 'high' } },
  { when: 'the other is over', all: [pasted('x'), pasted('y', { status: 'recovered' })], are: { x: 'high' } },
  {
    when: 'the other is from a bundle',
    all: [pasted('x'), pasted('y', { chosen: false })],
    are: { x: 'high', y: 'high' },
  },
])('the confidence of rival causes in a paste, when $when', async ({ all, are }) => {
  const { findings } = await judged(all);
  expect(Object.fromEntries(findings.map(({ id, confidence }) => [id, confidence]))).toMatchObject(are);
});
