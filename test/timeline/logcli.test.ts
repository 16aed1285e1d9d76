import { expect, test } from 'vitest';
import { trace } from '../../src/timeline/trace/trace.ts';
import { at, someFiles } from '../support/cluster.ts';
import { vlog } from '../support/raft.ts';
import { addFinished, addStarted, ANNOTATED, CLAIMED, onDisk, outline } from './support.ts';

type Exporter = (labels: object, line: string) => object;
const plain: Exporter = (labels, line) => ({ labels, line });
const packed: Exporter = (labels, line) => ({
  labels: { job: 'ci' },
  line: JSON.stringify({ ...labels, _entry: line }),
});

const ovnkube = (container: string, host = 'w1') => ({
  namespace: 'openshift-ovn-kubernetes',
  pod: `ovnkube-node-${host}`,
  container,
  host,
});
const REJECTED = 'OpenFlow error: OFPT_ERROR (OF1.5) (xid=0x1c): OFPBFC_MSG_FAILED';
const LINES: [string, object, string][] = [
  ['10:00:00', ovnkube('ovnkube-controller'), addStarted()],
  ['10:00:05', ovnkube('ovnkube-controller', 'w2'), 'Starting the node network controller manager, Mode: full'],
  ['10:00:06', ovnkube('ovnkube-controller'), 'Starting the node network controller manager, Mode: full'],
  ['10:00:20', ovnkube('ovnkube-controller'), ANNOTATED],
  ['10:00:30', ovnkube('ovnkube-controller'), addFinished('timed out waiting for annotations')],
  ['10:00:50', ovnkube('ovn-controller'), vlog('10:00:50', 'binding', CLAIMED)],
  ['10:30:00', ovnkube('ovn-controller'), vlog('10:30:00', 'binding', CLAIMED)],
  ['10:01:00', ovnkube('ovn-controller', 'w2'), vlog('10:01:00', 'ofctrl', REJECTED)],
  [
    '10:02:00',
    { host: 'w3', systemd_unit: 'kubelet.service' },
    'E0304 10:02:00.000000 1 kubelet.go:1] PLEG is not healthy: pleg was last seen active 3m5s ago; threshold is 3m0s',
  ],
];

/** Newest first, as logcli writes it. Filler makes it a large log, which is read another way. */
function anExport(exporter: Exporter, filler: number) {
  const idle = Array.from({ length: filler }, (): (typeof LINES)[0] => ['09:00', ovnkube('northd'), 'idle']);
  const records = [...idle, ...LINES].map(([clock, labels, line]) => ({
    ...exporter(labels, line),
    timestamp: at(clock),
  }));
  return someFiles({
    'export.jsonl': records
      .reverse()
      .map((record) => `${JSON.stringify(record)}\n`)
      .join(''),
  });
}

const FORMS = [
  { form: 'small', input: anExport(plain, 0) },
  { form: 'large', input: anExport(plain, 3000) },
  { form: 'reordered', input: anExport((labels, line) => ({ timestamp: '', line, labels }), 0) },
  { form: 'packed', input: anExport(packed, 0) },
  { form: 'large packed', input: anExport(packed, 3000) },
];

test.each(FORMS)('trace reads a $form export', async ({ input }) => {
  const { steps, node, alongside } = await trace('pod', 'web-1', onDisk(input));
  expect(node).toBe('w1');
  expect(outline(steps)).toEqual([
    'CNI ADD reached',
    'annotation reached 20 LATE',
    'CNI ADD failed 30',
    'port claimed reached 50 LATE',
  ]);
  expect(alongside.map(({ what }) => what)).toEqual(['ovnkube in ovnkube-node-w1 started']);
});

test.each(FORMS)('analyze takes the writer from the labels of a $form export', async ({ input }) => {
  const report = await input.analyze();
  expect(report.only('ovn/openflow-programming-failed').entities).toContainEqual({ kind: 'Node', name: 'w2' });
  const sources = (await input.cluster()).harvest.logs.flatMap(({ episodes }) => episodes.map(({ source }) => source));
  expect(sources).toContainEqual(expect.objectContaining({ node: 'w3', unit: 'kubelet' }));
  expect(sources).toContainEqual(
    expect.objectContaining({
      namespace: 'openshift-ovn-kubernetes',
      pod: 'ovnkube-node-w2',
      container: 'ovn-controller',
    }),
  );
});
