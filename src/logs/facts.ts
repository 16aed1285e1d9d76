// What a bundle's other files say about its logs. They may come after the logs in an archive.
import { resolve } from 'node:path';
import { readAll } from '../bundle/content.ts';
import type { Entry } from '../bundle/entry.ts';
import { readDocuments, readObjects } from '../formats/documents.ts';
import { readHostDate } from '../formats/host-date.ts';
import { parseTime, toTime } from '../formats/time.ts';
import { messageOf } from '../model/errors.ts';
import { stringAt, valueAt, type Json } from '../model/json.ts';
import type { Limits } from '../model/limits.ts';
import type { Origin } from '../model/origin.ts';
import { latest, type Time } from '../model/time.ts';

const APP_KEYS = ['app', 'app.kubernetes.io/name', 'k8s-app'];
const BULK = new Set(['managedFields', 'annotations', 'status', 'containers', 'initContainers', 'volumes']);
const BUILD_FOLDER = /\/\d{16,}\//;

export function holdsPods({ content, plural, kind }: Origin): boolean {
  return content === 'objects' && (plural === 'pods' || kind === 'Pod');
}

export function describesBundle({ kind }: Origin): boolean {
  return kind === 'GatherTimestamp' || kind === 'HostDate' || kind === 'HostName' || kind === 'ProwJob';
}

export class LogFacts {
  /** When the bundle was gathered, where it says so. */
  gatheredAt: Time | undefined;
  /** The zone of a sosreport's journals, by input. */
  readonly zones = new Map<string, number>();
  /**
   * The true host of each sosreport folder. The folder's name may add a label to it, as in
   * `sosreport-worker-1-mylabel`.
   */
  readonly hostsByFolder = new Map<string, string>();
  readonly #pods = new Map<string, { host?: string; app?: string }>();
  readonly #nodesByShortName = new Map<string, string>();
  /** `JOB/BUILD` by the folder that holds the run. */
  readonly #runs = new Map<string, string>();
  readonly #places = new Map<string, string>();

  async read(input: string, entry: Entry, limits: Limits, onProblem: (reason: string) => void): Promise<void> {
    const content = await readAll(entry, limits.documentBytes).catch((error: unknown) => onProblem(messageOf(error)));
    if (!content) return;
    if (holdsPods(entry.origin)) {
      for (const { value } of readObjects(content, { limits, skipKeys: BULK, onProblem })) this.#addPod(value);
    } else if (entry.origin.kind === 'ProwJob') {
      const folder = `${input}/${entry.path}`.replace(/[^/]*$/, '');
      this.#addRun(folder, readDocuments(content, { limits, onProblem })[0]?.value);
    } else if (entry.origin.kind === 'HostName') {
      const host = content.toString().trim().split(/[\s.]/)[0];
      if (entry.origin.node && host) this.hostsByFolder.set(entry.origin.node, host);
    } else if (entry.origin.kind === 'HostDate') {
      const { zoneMs, time } = readHostDate(content.toString());
      this.zones.set(input, zoneMs);
      this.gatheredAt = latest([this.gatheredAt, time]);
    } else {
      this.gatheredAt = latest([this.gatheredAt, parseTime(content.toString())]);
    }
  }

  labelsOf(input: string, path: string, { namespace, pod }: Origin): Record<string, string | undefined> {
    const run = this.#runOf(input, path);
    return { ...this.#pods.get(`${namespace}/${pod}`), invoker: run && `openshift-internal-ci/${run}` };
  }

  /** A journal calls `worker-1.example.com` just `worker-1`. */
  nodeCalled(host: string): string {
    return this.#nodesByShortName.get(host) ?? host;
  }

  #runOf(input: string, path: string): string | undefined {
    const whole = `${input}/${path}`;
    for (const [folder, run] of this.#runs) if (whole.startsWith(folder)) return run;
    if (!this.#places.has(input)) this.#places.set(input, input === '-' ? '' : resolve(input));
    const place = `${this.#places.get(input)}/${path}`;
    const build = BUILD_FOLDER.exec(place);
    return build
      ? place.slice(place.lastIndexOf('/', build.index - 1) + 1, build.index + build[0].length - 1)
      : undefined;
  }

  #addPod(pod: Json): void {
    const host = stringAt(pod, 'spec', 'nodeName');
    const app = APP_KEYS.map((key) => stringAt(pod, 'metadata', 'labels', key)).find(Boolean);
    const key = `${stringAt(pod, 'metadata', 'namespace')}/${stringAt(pod, 'metadata', 'name')}`;
    this.#pods.set(key, { host: host ?? this.#pods.get(key)?.host, app });
    if (host) this.#nodesByShortName.set(host.split('.')[0]!, host);
  }

  #addRun(folder: string, job: Json | undefined): void {
    const [name, build] = [stringAt(job, 'spec', 'job'), stringAt(job, 'status', 'build_id')];
    if (name && build) this.#runs.set(folder, `${name}/${build}`);
    const times = ['startTime', 'completionTime'].map((field) => toTime(valueAt(job, 'status', field)));
    this.gatheredAt = latest([this.gatheredAt, ...times]);
  }
}
