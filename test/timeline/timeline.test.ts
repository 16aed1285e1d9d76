import { expect, test } from 'vitest';
import { timeline, type TimelineOptions } from '../../src/timeline/timeline.ts';
import { faultline } from '../support/cli.ts';
import { aPaste, at, condition, someFiles, type TestInput } from '../support/cluster.ts';
import { anEtcdCluster } from '../support/raft.ts';
import { expectCitationsToHold, onDisk } from './support.ts';

const troubled = () =>
  anEtcdCluster()
    .operator('dns', condition('Degraded', 'True', '11:00'))
    .crashingPod('shop/web-1', 'master-2', '11:30');

async function rows(input: TestInput, options?: TimelineOptions) {
  const { intervals } = await timeline(onDisk(input), options);
  return intervals.map(({ lane, entity, state, seconds }) => `${lane}: ${entity.name} ${state} ${seconds ?? 'open'}`);
}

test('intervals and findings share one clock, and their citations hold', async () => {
  const inputs = onDisk(troubled());
  const { intervals, findings } = await timeline(inputs);
  expect([...new Set(intervals.map(({ lane }) => lane))]).toEqual(['etcd', 'operators', 'pods']);
  expect(findings.find(({ id }) => id === 'operator/degraded')).toMatchObject({
    start: '2025-03-04T11:00:00.000Z',
    end: null,
  });
  expectCitationsToHold(inputs[0]!, [...intervals, ...findings]);
});

test.each<[TimelineOptions, string[]]>([
  [{ namespace: 'shop' }, ['pods: web-1 CrashLoopBackOff open']],
  [{ kinds: ['clusteroperators'] }, ['operators: dns Degraded open']],
  [{ node: 'master-2' }, ['etcd: master-2 starting 1', 'pods: web-1 CrashLoopBackOff open']],
  [
    { since: Date.parse(at('10:00')), until: Date.parse(at('11:10')) },
    ['etcd: master-1 leader (term 2) open', 'operators: dns Degraded open'],
  ],
])('the filter %j', async (options, expected) => {
  expect(await rows(troubled(), options)).toEqual(expected);
});

test.each<[TimelineOptions, string]>([
  [{ namespace: 'shpo' }, 'Did you mean shop?'],
  [{ node: 'mastr-1' }, 'Did you mean master-1'],
  [{ kinds: ['ectd'] }, 'Did you mean etcd?'],
  [{ since: 2e12, until: 1e12 }, '--since is after --until'],
])('the filter %j is refused', async (options, message) => {
  await expect(rows(troubled(), options)).rejects.toThrow(message);
});

const MONITORED = [
  'operators: dns Degraded 42',
  'alerts: TargetDown firing 58',
  'apiserver: kube-api no answer on new connections 3',
  'tests: [sig-x] serves "a" page failed 31',
];
const ALERT = 'ALERTS{alertname="TargetDown", alertstate="firing", severity="warning"}';
const TEST = JSON.stringify('[sig-x] serves "a" page');
const monitorLines = () =>
  aPaste(
    'Mar 04 10:00:00.000 - 42s   E clusteroperator/dns condition/Degraded status/True reason/X y',
    `Mar 04 10:01:00.000 - 58s   W alert/TargetDown ns/shop ${ALERT}`,
    'Mar 04 10:02:00.000 - 3s    E disruption/kube-api connection/new reason/DisruptionBegan stopped responding to GET requests',
    `Mar 04 10:03:00.000 - 31s   E e2e-test/${TEST} e2e test finished As "Failed"`,
    'Mar 04 10:04:00.000 - 31s   I e2e-test/"[sig-x] works" e2e test finished As "Passed"',
  );

test("the CI monitor's lines are drawn although they have no year", async () => {
  expect(await rows(monitorLines())).toEqual(MONITORED);
  expect(await rows(monitorLines(), { since: Date.parse(at('10:02:30')) })).toEqual(MONITORED.slice(-1));
  expect((await timeline(onDisk(monitorLines()))).intervals[0]!.start).toBe('--03-04T10:00:00.000Z');
});

test.each(['e2e-events_20250304.json', 'artifacts/junit/e2e-timelines_all.json'])(
  'so is its JSON in %s',
  async (path) => {
    const item = (from: string, to: string, keys: object, annotations: object, humanMessage: string) => ({
      level: 'Error',
      locator: { keys },
      message: { annotations, humanMessage },
      from: at(from),
      to: at(to),
    });
    const items = [
      item('10:00', '10:00:42', { clusteroperator: 'dns' }, { condition: 'Degraded', status: 'True' }, 'y'),
      item('10:01', '10:01:58', { alert: 'TargetDown' }, { alertstate: 'firing' }, ALERT),
      item('10:02', '10:02:03', { disruption: 'kube-api', connection: 'new' }, { reason: 'DisruptionBegan' }, 'x'),
      item(
        '10:03',
        '10:03:31',
        { 'e2e-test': JSON.parse(TEST) },
        { status: 'Failed' },
        'e2e test finished As "Failed"',
      ),
    ];
    expect(await rows(someFiles({ [path]: JSON.stringify({ items }, null, 2) }))).toEqual(MONITORED);
  },
);

test('the text has bars in proportion', async () => {
  const { stdout } = await faultline(['timeline', '--kind', 'alerts,tests', ...onDisk(monitorLines())]);
  const [alert = '', failed = ''] = stdout.split('\n').flatMap((line) => line.split('│').slice(1));
  expect(stdout).toContain('Mar 04 10:01:00 to Mar 04 10:03:31');
  expect(alert).toMatch(/^▓+$/);
  expect(alert.length / failed.length).toBeCloseTo(58 / 151, 1);
});

test('ages are shown as ages', async () => {
  const paste = aPaste(
    'NAME   VERSION   AVAILABLE   PROGRESSING   DEGRADED   SINCE',
    'dns    4.16.3    False       False         False      54m',
  );
  expect((await timeline(onDisk(paste))).intervals[0]).toMatchObject({ start: '-PT3240S', end: null });
  expect((await faultline(['timeline', ...onDisk(paste)])).stdout).toContain('54 min ago to the time of the paste');
});

test('terminal escapes in the input stay text', async () => {
  const input = 'Mar 04 10:03:00.000 E e2e-test/"a\x1b]0;title\x07b" finishedStatus/Failed\n';
  const { stdout } = await faultline(['timeline', '-'], { input });
  expect(stdout).toContain('TESTS');
  expect(stdout).not.toMatch(/[\x07\x1b]/);
});

test('a long label is broken between words', async () => {
  const name = Array.from({ length: 12 }, (_, index) => `phrase${index}`).join(' ');
  const input = `Mar 04 10:03:00.000 - 31s   E e2e-test/"${name}" e2e test finished As "Failed"\n`;
  const { stdout } = await faultline(['timeline', '--kind', 'tests', '-'], { input });
  expect(stdout.match(/phrase\w*/g)?.join(' ')).toBe(name);
});

test('rows that look the same are counted, unless each is asked for', async () => {
  const inputs = onDisk(troubled().crashingPod('bar/web-1', 'master-2', '11:30'));
  const rowsWith = async (...flags: string[]) =>
    (await faultline(['timeline', ...inputs, ...flags])).stdout.match(/web-1 CrashLoopBackOff.*?(?= {2})/g);
  expect(await rowsWith()).toEqual(['web-1 CrashLoopBackOff (×2)']);
  expect(await rowsWith('--cite')).toHaveLength(2);
});
