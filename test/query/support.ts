import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { queryInputs, type QueryOptions } from '../../src/logs/logql/query.ts';
import type { ResultLine, ResultSeries } from '../../src/logs/logql/result.ts';
import { BIN } from '../support/cli.ts';

export async function ask(text: string, input: string, options: QueryOptions = {}) {
  const answer = { lines: [] as ResultLine[], series: [] as ResultSeries[], warnings: [] as string[] };
  const onProblem = ({ file, reason }) => answer.warnings.push(`${file}: ${reason}`);
  await queryInputs(text, [input], { ...options, onProblem }, (result) => {
    if (result.type === 'lines') answer.lines = answer.lines.concat(result.lines);
    else answer.series = result.series;
    answer.warnings.push(...result.warnings);
  });
  return { ...answer, texts: answer.lines.map((line) => line.text) };
}

export function logPath(namespace: string, pod: string, container: string, file = 'current.log') {
  return `namespaces/${namespace}/pods/${pod}/${container}/${container}/logs/${file}`;
}

export function pod(namespace: string, name: string, nodeName: string, app: string) {
  return { kind: 'Pod', apiVersion: 'v1', metadata: { namespace, name, labels: { app } }, spec: { nodeName } };
}

export const START = Date.parse('2031-03-04T10:00:00Z');

/** A small must-gather, and each of its lines with the time and labels that it should get, in time order. */
export function countedGather() {
  const pods = [
    pod('shop', 'web-1', 'node-a.lab.test', 'web'),
    pod('shop', 'web-2', 'node-b.lab.test', 'web'),
    pod('shop', 'db-0', 'node-a.lab.test', 'db'),
    pod('mail', 'relay-0', 'node-b.lab.test', 'relay'),
  ];
  const files: Record<string, string> = { timestamp: '2031-03-04 11:00:00.5 +0000 UTC m=+0.1\n' };
  const lines: { time: number; text: string; labels: Record<string, string> }[] = [];
  for (let index = 0; index < 900; index++) {
    const time = START + index * 1250;
    const iso = new Date(time).toISOString();
    const text = `level=${index % 7 < 2 ? 'error' : 'info'} took=${(index * 37) % 900}ms n=${index}`;
    const writer = pods[(index * index + (index >> 3)) % 5];
    let labels: Record<string, string>;
    let prefix = `${iso.slice(0, -1)}000000Z`;
    if (writer) {
      const { namespace, name, labels: own } = writer.metadata;
      const container = index % 4 === 0 ? 'proxy' : 'main';
      labels = { namespace, pod: name, container, ...own, host: writer.spec.nodeName };
      labels.filename = logPath(namespace, name, container);
    } else {
      const host = index % 3 === 0 ? 'node-a' : 'node-b';
      labels = { host: `${host}.lab.test`, systemd_unit: 'kubelet.service', syslog_identifier: 'kubenswrapper' };
      labels.filename = 'host_service_logs/masters/kubelet_service.log';
      prefix = `Mar 04 ${iso.slice(11, -1)}000 ${host} kubenswrapper[77]:`;
    }
    files[labels.filename] = `${files[labels.filename] ?? ''}${prefix} ${text}\n`;
    lines.push({ time, text, labels });
  }
  for (const each of pods) {
    const { namespace, name } = each.metadata;
    files[`namespaces/${namespace}/pods/${name}/${name}.yaml`] = JSON.stringify(each);
  }
  return { files, lines };
}

/** Starts `faultline serve` on a free loopback port. */
export async function serve(...inputs: string[]) {
  const child = spawn(process.execPath, [BIN, 'serve', '--port', '0', ...inputs], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const [said] = await Promise.race([once(child.stdout, 'data'), exited]);
  const [url] = /http:\S+/.exec(String(said)) ?? [];
  if (!url) throw new Error(`serve did not start: ${said}`);
  return { url, stop: () => child.kill() && exited };
}
