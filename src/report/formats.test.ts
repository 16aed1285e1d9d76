import { expect, test } from 'vitest';
import { readJunit } from '../formats/junit.ts';
import type { Finding, NodeHealth, Report } from '../model/report.ts';
import { renderBug } from './bug.ts';
import { renderJunit } from './junit.ts';
import { renderMarkdown } from './markdown.ts';
import { nodeShortener } from './node-names.ts';
import { renderText } from './text.ts';

const HOSTILE = '</failure><script>x</script> ``` \x1b[2J [link](http://a.test) & "q"';

function finding(key: string, changes: Partial<Finding> = {}): Finding {
  return {
    key,
    id: `area/${key}`,
    role: 'cause',
    status: 'active',
    confidence: 'high',
    title: `Title of ${key}`,
    explanation: 'Many words. '.repeat(60),
    component: 'Owner',
    entities: [],
    start: '2025-03-04T10:00:00.000Z',
    end: null,
    causedBy: [],
    measurements: {},
    evidence: [1, 2, 3, 4].map((line) => ({
      input: 0,
      file: `${'folder/'.repeat(30)}a.log`,
      line,
      text: 'evidence '.repeat(50),
    })),
    next: [{ command: `look at ${key}`, why: 'to see' }],
    fix: 'Mend it.',
    ...changes,
  };
}

function reportOf(findings: Finding[]): Report {
  return {
    schemaVersion: 1,
    verdict: 'fault',
    inputs: ['in'],
    cluster: {},
    findings,
    changes: [],
    coverage: { files: 1, bytes: 1, problems: [], notGathered: [] },
  };
}

const crowded = reportOf([
  ...Array.from({ length: 20 }, (_, index) => finding(`c${index}`)),
  ...Array.from({ length: 60 }, (_, index) => finding(`s${index}`, { role: 'symptom', causedBy: [`c${index % 3}`] })),
  ...Array.from({ length: 40 }, (_, index) =>
    finding(`b${index}`, { role: 'benign', benignBecause: `Reason ${index}.` }),
  ),
]);
const hostile = reportOf([
  finding('f1', { title: HOSTILE, evidence: [{ input: 0, file: HOSTILE, line: 1, text: HOSTILE }] }),
]);

test.each([80, 120])('any report fits 50 lines of %i columns', (width) => {
  const lines = renderText(crowded, { width }).trimEnd().split('\n');
  expect(lines.length).toBeLessThanOrEqual(50);
  expect(lines.filter((line) => line.length > width)).toEqual([]);
  expect(lines.join('\n')).toMatch(/CAUSE +Title of c0[^]*more with --all/);
});

test('--all shows every finding', () => {
  const text = renderText(crowded, { all: true });
  expect(crowded.findings.filter(({ id }) => !text.includes(`${id} `))).toEqual([]);
});

test("the terminal gets no escape but the report's own colours", () => {
  expect(renderText(hostile)).not.toContain('\x1b');
  expect(renderText(hostile, { colour: true }).replace(/\x1b\[[\d;]+m/g, '')).toBe(renderText(hostile));
});

test('Markdown keeps text as text', () => {
  const [prose, code] = renderMarkdown(hostile).split(/^````text$/m);
  expect(prose).toContain(String.raw`\<script\>x\</script\> \`\`\``);
  expect(prose).toContain(String.raw`\[link\]`);
  expect(code).toMatch(/<script>x<\/script> ``` .*\n````$/m);
});

test('JUnit keeps text as text', () => {
  const [, only] = readJunit(renderJunit(hostile), { onProblem: expect.fail });
  expect(only?.output[0]?.text).toContain(HOSTILE.replace('\x1b', String.raw`\x1b`));
});

test('a long citation is shown around its match', () => {
  const text = `${'prefix '.repeat(30)}the disk is on fire ${'suffix '.repeat(30)}`.trim();
  const evidence = [{ input: 0, file: 'a.log', line: 1, text, match: [210, 229] as [number, number] }];
  expect(renderText(reportOf([finding('f1', { evidence })]))).toMatch(
    / …(?:prefix )+the disk is on fire(?:\s+suffix)+…\n/,
  );
});

test.each(['markdown', 'jira'] as const)('the fullest bug is under 60 lines of %s', (markup) => {
  const bug = { title: 'Known', url: 'https://bugs.example/1' };
  const next = [1, 2, 3].map((step) => ({ command: `look ${step}`, why: 'to see' }));
  const fullest = finding('c0', { knownBugs: [bug, bug, bug], next, causedBy: ['c1'] });
  const change = {
    time: fullest.start!,
    entity: { kind: 'Node', name: 'a' },
    description: 'Edited',
    evidence: fullest.evidence[0]!,
  };
  const report: Report = {
    ...reportOf([fullest, ...crowded.findings.slice(1)]),
    cluster: { version: '4.16.3', etcd: { members: 3, healthy: 3 } },
    changes: Array(10).fill(change),
    coverage: { ...crowded.coverage, notGathered: ['a', 'b'] },
  };
  const text = renderBug(report, { markup });
  expect(text.split('\n').length).toBeLessThan(60);
  expect(text).toMatch(
    /Title of c0[^]*It follows from: Title of c1[^]*4\.16\.3[^]*Edited[^]*Title of s0[^]*15 more kinds/,
  );
});

test('a bug is about the finding that is asked for', () => {
  expect(renderBug(crowded, { finding: 'c2' })).toMatch(/^## Title of c2\n[^]*Title of s2/);
  expect(() => renderBug(crowded, { finding: 'f999' })).toThrow('there is no finding f999');
  expect(() => renderBug({ ...reportOf([]), verdict: 'healthy' })).toThrow('no fault was found');
});

test.each([
  ['kube-apiserver on a_b at 10:00', 'kube-apiserver on a_b at 10:00'],
  ['{color:red}x !a.png! [~root]', String.raw`\{color:red\}x \!a.png\! \[&#126;root\]`],
  ['*bold* -gone- ??who??', String.raw`\*bold\* \-gone\- \?\?who\?\?`],
  ['h1. (x) :)', String.raw`h1\. \(x) \:)`],
  [String.raw`a\\b &lt;`, 'a&#92;&#92;b &#38;lt;'],
])('Jira markup keeps %s as text', (title, escaped) => {
  const [first] = renderBug(reportOf([finding('f1', { title })]), { markup: 'jira' }).split('\n');
  expect(first).toBe(`h2. ${escaped}`);
});

test('a cited line cannot close its Jira block', () => {
  const evidence = [{ input: 0, file: 'a.log', line: 1, text: '{noformat} *loud*' }];
  const text = renderBug(reportOf([finding('f1', { evidence, next: [] })]), { markup: 'jira' });
  expect(text.split('{noformat}')[1]).toContain('*loud*');
});

const cited = (...texts: string[]) => texts.map((text, line) => ({ input: 0, file: 'a.json', line: line + 1, text }));

test('a long explanation loses whole sentences, and a title nothing', () => {
  const title = `The scheduler finds no node for ${'a very long name '.repeat(9)}at all`;
  const explanation = 'This sentence has to stay whole to its very end. '.repeat(30);
  const text = renderText(
    reportOf([
      finding('f1', { title, explanation, evidence: [] }),
      finding('f2', { title, role: 'symptom', causedBy: ['f1'], start: null }),
    ]),
  );
  expect(text).not.toContain('…');
  expect(text.match(/at all/g)).toHaveLength(2);
  expect(text).toMatch(/very end\.\n +└─/);
});

test.each([
  [2, 'It is over.', /^Title of b0\. It is over\. 1 more with --all$/],
  [9, 'It is over.', /^9 findings \(--all\), 9 for one reason: it is over\.$/],
  [3, 'Long. '.repeat(20), /^Title of b0; Title of b1; Title of b2 \(--all says why\)$/],
])('%i findings set aside for one reason are one line', (count, benignBecause, expected) => {
  const findings = Array.from({ length: count }, (_, index) => finding(`b${index}`, { role: 'benign', benignBecause }));
  expect(renderText(reportOf(findings)).split('SET ASIDE')[1]!.trim()).toMatch(expected);
});

test('citations that add nothing are left out, and a message keeps its reason', () => {
  const title = 'Fatal error in node-1: failed to wait for caches to sync';
  const message = String.raw`"message": "Back-off pulling \"app\": ${'rpc error: '.repeat(30)}no such image",`;
  const evidence = cited(
    message,
    '- apiVersion: v1',
    '"name": "node-1",',
    'error: failed to wait for caches to sync',
    message,
    '"port": 1',
  );
  const text = renderText(reportOf([finding('f1', { title, evidence })]));
  expect(text.match(/:\d\b/g)?.filter((line) => line !== ':0')).toEqual([':1', ':6']);
  expect(text).toMatch(/ Back-off pulling "app": [^]* … [^]*no such\s+image\n/);
});

test('firing alerts are named, and pending ones are not', () => {
  const alert = (name: string, severity: string, state: 'firing' | 'pending' = 'firing') => ({ name, severity, state });
  const active = [
    alert('TargetDown', 'warning'),
    alert('TargetDown', 'warning'),
    alert('Watchdog', 'none'),
    alert('Soon', 'info', 'pending'),
  ];
  const text = renderText({ ...reportOf([]), cluster: { alerts: { firing: 3, pending: 1, active } } });
  expect(text).toMatch(/^FIRING +TargetDown ×2 \(warning\) · Watchdog$/m);
});

test.each([
  [['prod-east-x7k2p-master-0', 'prod-east-x7k2p-worker-a-8hj4x'], 'master-0'],
  [['prod-east-x7k2p-worker-a-1', 'prod-east-x7k2p-worker-a-2'], 'worker-a-1'],
  [['ip-10-0-1-5.ec2.internal', 'ip-10-0-2-6.ec2.internal'], 'ip-10-0-1-5'],
  [['db.east.example', 'db.west.example'], 'db.east.example'],
  [['10.0.0.1'], '10.0.0.1'],
])('among %j the first is %s, but not inside a pod name', (names, short) => {
  const shortened = nodeShortener({ nodes: names.map((name) => ({ name })) as NodeHealth[] });
  expect(shortened(`etcd-${names[0]} on ${names[0]}.`)).toBe(`etcd-${names[0]} on ${short}.`);
});

test.each([
  { count: 9, isFolded: false },
  { count: 2000, isFolded: true },
])('$count causes of one kind are folded, so that another still shows: $isFolded', ({ count, isFolded }) => {
  const entities = [{ kind: 'Pod', name: 'web', namespace: 'shop' }];
  const alike = Array.from({ length: count }, (_, index) => finding(`k${index}`, { id: 'area/loop', entities }));
  const report = reportOf([...alike, finding('rare')]);
  for (const text of [renderText(report), renderMarkdown(report)]) {
    expect(text.includes('independent')).toBe(!isFolded);
    expect(text.includes('Title of k1')).toBe(!isFolded);
    expect(/of area\/loop in shop; all began at .*10:00:00/.test(text)).toBe(isFolded);
    expect(text.includes('look at rare')).toBe(isFolded);
  }
});
