// Ten times the logs, pods, events or findings must cost at most ten times the CPU; memory must not follow the logs.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { dump } from 'js-yaml';
import { generated } from '../inputs.js';
import { faultline, measureInTurns } from '../measure.js';

const NOON = Date.UTC(2025, 2, 4, 12);
const PER_NAMESPACE = 50;
const before = (seconds) => new Date(NOON - seconds * 1000).toISOString();
const range = (count) => Array.from({ length: count }, (_, index) => index);
const place = (index) => ({ namespace: `team-${Math.floor(index / PER_NAMESPACE)}`, name: `app${index}-0` });

function pod(index, crashing) {
  const terminated = { exitCode: 1, reason: 'Error', finishedAt: before(60), message: `FATAL no widget ${index}` };
  const state = crashing ? { waiting: { reason: 'CrashLoopBackOff' } } : { running: { startedAt: before(9000) } };
  return {
    kind: 'Pod',
    metadata: { ...place(index), creationTimestamp: before(9000), labels: { app: `app${index}` } },
    spec: { nodeName: `node-${index >> 5}`, containers: [{ name: 'main' }] },
    status: {
      phase: 'Running',
      conditions: [{ type: 'Ready', status: crashing ? 'False' : 'True', lastTransitionTime: before(3000) }],
      containerStatuses: [
        {
          name: 'main',
          ready: !crashing,
          restartCount: crashing ? 9 : 0,
          state,
          lastState: crashing ? { terminated } : {},
        },
      ],
    },
  };
}

function event(index) {
  const about = place(index % 500);
  const probe = {
    reason: 'Unhealthy',
    type: 'Warning',
    message: 'Readiness probe failed: HTTP probe failed with statuscode: 503',
  };
  const routine = { reason: 'Started', type: 'Normal', message: `Started container main-${index % 97}` };
  const time = before(4000 + (index % 5000));
  const metadata = { namespace: about.namespace, name: `event-${index}` };
  return {
    kind: 'Event',
    metadata,
    involvedObject: { kind: 'Pod', ...about },
    ...(index % 10 ? routine : probe),
    firstTimestamp: time,
    lastTimestamp: time,
  };
}

function log(lines) {
  const said = (index) =>
    index % 8
      ? `I0304 11:00:00.000000       1 sync.go:88] Synced object ${index} of the inventory with no change since the last pass`
      : `E0304 11:00:00.000000       1 watch.go:12] Get "https://10.0.0.9:8443/items?version=${index}": dial tcp 10.0.0.9:8443: connect: connection refused`;
  return `${range(lines)
    .map((index) => `${before(9000 - (index * 5000) / lines)} ${said(index)}`)
    .join('\n')}\n`;
}

function bundle({ pods = 500, events = 1000, findings = 0, logLines = 100 }) {
  return generated(`scale-${pods}-${events}-${findings}-${logLines}`, (folder) => {
    const write = (path, text) => {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    };
    const lists = new Map();
    for (const item of [...range(pods).map((index) => pod(index, index < findings)), ...range(events).map(event)]) {
      const path = `namespaces/${item.metadata.namespace}/core/${item.kind.toLowerCase()}s.yaml`;
      lists
        .set(path, lists.get(path) ?? [])
        .get(path)
        .push(item);
    }
    for (const [path, items] of lists)
      write(
        path,
        dump({ apiVersion: 'v1', items, kind: 'List' }, { noArrayIndent: true, noRefs: true, lineWidth: -1 }),
      );
    const text = log(logLines);
    for (const { namespace, name } of range(20).map(place))
      write(`namespaces/${namespace}/pods/${name}/main/main/logs/current.log`, text);
    write('timestamp', `${before(0)}\n`);
  });
}

export default function* rows() {
  for (const { name, sizeAt, maxMemoryGrowth } of [
    { name: 'logs (165 MB to 1.6 GB)', sizeAt: (factor) => ({ logLines: 55_000 * factor }), maxMemoryGrowth: 1.5 },
    { name: 'pods (2,000 to 20,000)', sizeAt: (factor) => ({ pods: 2000 * factor }) },
    { name: 'events (10,000 to 100,000)', sizeAt: (factor) => ({ events: 10_000 * factor }) },
    { name: 'failing pods (300 to 3,000)', sizeAt: (factor) => ({ pods: 3000, findings: 300 * factor }) },
  ]) {
    const [small, large] = measureInTurns(
      [1, 10].map((factor) => faultline('analyze', bundle(sizeAt(factor)))),
      { runs: 1 },
    );
    const [time, memory] = [large.cpu / small.cpu, large.peakMb / small.peakMb];
    yield {
      name: `\`analyze\` ten times the ${name}`,
      ...large,
      result: `${time.toFixed(1)}× the CPU, ${memory.toFixed(1)}× the memory`,
      target: `10×${maxMemoryGrowth ? `, ${maxMemoryGrowth}× the memory` : ''}`,
      met: time <= 10 && memory <= (maxMemoryGrowth ?? Infinity),
    };
  }
}
