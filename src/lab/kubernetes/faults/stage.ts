// What a fault may do to the cluster, and how the lab sees the harm that follows.
import type { ContainerStatus } from 'kubernetes-types/core/v1.js';
import type { Random } from '../../parts/random.ts';
import type { Program } from '../../programs.ts';
import { workloadRef } from '../application/manifests.ts';
import { isService, type Shape, type Workload } from '../application/shape.ts';
import { manifest, refOf, type AdminApi, type LooseFields, type Manifest, type Ref } from '../cluster/api.ts';
import { isReady, type LabCluster } from '../cluster/cluster.ts';
import type { Machine } from '../cluster/machine.ts';
import { Load } from '../metrics/load.ts';
import { ClusterPrometheus } from '../metrics/prometheus.ts';

/** What a fault may do to the cluster. Each change is remembered, so that `undo` can take it back. */
export class FaultStage {
  readonly cluster: LabCluster;
  readonly shape: Shape;
  readonly random: Random;
  readonly watch: Watch;
  /** These two run only in a monitored step. */
  readonly load: Load;
  readonly prometheus: ClusterPrometheus;
  private readonly undos: (() => unknown)[] = [];

  constructor(cluster: LabCluster, shape: Shape, random: Random) {
    [this.cluster, this.shape, this.random] = [cluster, shape, random];
    this.watch = new Watch(cluster.api, shape);
    this.load = new Load(cluster, shape);
    this.prometheus = new ClusterPrometheus(cluster);
  }

  /** An object in the application's namespace. */
  ref(kind: string, name: string): Ref {
    return { kind, name, namespace: this.shape.namespace };
  }

  /** Draws one way to inject a fault, by its description. */
  choose<T>(ways: Record<string, T>): [string, T] {
    return this.random.pick(Object.entries(ways));
  }

  onUndo(undo: () => unknown): void {
    this.undos.push(undo);
  }

  async undo(): Promise<void> {
    for (const undo of this.undos.splice(0).reverse()) await undo();
  }

  async create(ref: Ref, fields: LooseFields): Promise<Ref> {
    await this.cluster.api.create({ ...fields, ...manifest(ref, {}, fields.metadata?.labels) });
    this.onUndo(() => this.cluster.api.delete(ref));
    return ref;
  }

  async edit(ref: Ref, change: (object: Manifest) => void): Promise<Ref> {
    const { api } = this.cluster;
    const { metadata, status: _, ...content } = await api.edit(ref, change);
    this.onUndo(() =>
      api.edit(ref, (object) =>
        Object.assign(object, content, { metadata: { ...object.metadata, labels: metadata.labels } }),
      ),
    );
    return ref;
  }

  /** Returns what would create the object again. */
  async remove(ref: Ref): Promise<Manifest> {
    const { metadata, status: _, ...content } = await this.cluster.api.get(ref);
    const copy = manifest(ref, content, metadata.labels);
    await this.cluster.api.delete(ref);
    this.onUndo(() => this.cluster.api.create(copy));
    return copy;
  }

  /** Changes a workload's pod template, which rolls it out. `container` is the pod's first. */
  async editPod(workload: Workload, change: (pod: LooseFields, container: LooseFields) => unknown): Promise<void> {
    await this.edit(workloadRef(this.shape, workload), ({ spec }) =>
      change(spec.template.spec, spec.template.spec.containers[0]),
    );
  }

  async scale(workload: Workload, replicas: number): Promise<void> {
    await this.edit(workloadRef(this.shape, workload), ({ spec }) => (spec.replicas = replicas));
  }

  /** As `kubectl rollout restart` does. */
  async restart(workload: Workload): Promise<void> {
    const annotations = { 'kubectl.kubernetes.io/restartedAt': new Date().toISOString().replace(/\.\d+/, '') };
    await this.edit(
      workloadRef(this.shape, workload),
      ({ spec }) => (spec.template.metadata.annotations = annotations),
    );
  }

  async kill(machine: Machine, program: Program): Promise<void> {
    await machine.kill(program);
    this.onUndo(() => machine.start(program));
  }

  /** Runs a script in each of a workload's pods, and `undo` there afterwards. */
  async exec(workload: Workload, script: string, undo: string): Promise<void> {
    for (const { name, namespace = '' } of (await this.watch.pods(workload)).map(refOf)) {
      const run = (text: string): Promise<string> =>
        this.cluster.kubectl('exec', '-n', namespace, name, '--', 'sh', '-ec', text);
      await run(script);
      this.onUndo(() => run(undo));
    }
  }
}

/** Whether the fault is to be seen in the cluster now. */
export type HarmCheck = () => Promise<boolean>;

/** How each program of the application begins its report of a failed call. */
const FAILED_CALL = /(?:GET \S+|query|cache command) failed|\[error\]/;

/** Tells harm and health from what the cluster shows. It uses none of the analyser's code, which it is there to check. */
export class Watch {
  private readonly api: AdminApi;
  private readonly shape: Shape;
  /** Events and log lines from before this belong to earlier faults. The API gives times in whole seconds. */
  private readonly since = new Date().toISOString().replace(/\.\d+/, '');

  constructor(api: AdminApi, shape: Shape) {
    [this.api, this.shape] = [api, shape];
  }

  /** The workload is short of pods, and an event or a status says why. */
  blocked(workload: Workload, why: RegExp): HarmCheck {
    return async () => !(await this.hasSettled(workload)) && why.test(await this.statements(workload));
  }

  /** A container has restarted twice, and an event, a status or its log says why. */
  restarting(workload: Workload, why: RegExp): HarmCheck {
    return async () => {
      if (!(await this.hasRestarted(workload))) return false;
      return (
        why.test(await this.statements(workload)) || why.test(await this.logs(workload, { sinceTime: this.since }))
      );
    };
  }

  /** The workload has logged this several times and goes on doing so, or keeps ending with it. */
  logging(workload: Workload, text = FAILED_CALL): HarmCheck {
    return async () => {
      const lines = (await this.logs(workload, { sinceTime: this.since })).split('\n');
      const count = lines.filter((line) => text.test(line)).length;
      if (count > 0 && (await this.hasRestarted(workload))) return true;
      return count >= 3 && text.test(await this.logs(workload, { sinceSeconds: '20' }));
    };
  }

  notReady(name: string, why: RegExp): HarmCheck {
    return async () => {
      const node = await this.api.get({ kind: 'Node', name });
      return !isReady(node) && why.test(JSON.stringify(node.status.conditions));
    };
  }

  /** The workload is short of pods, and a controller's lease has run out. */
  leaderless(workload: Workload, lease: string): HarmCheck {
    return async () => {
      const { spec } = await this.api.get({ kind: 'Lease', name: lease, namespace: 'kube-system' });
      const hasExpired = Date.parse(spec.renewTime) + spec.leaseDurationSeconds * 1000 < Date.now();
      return hasExpired && !(await this.hasSettled(workload));
    };
  }

  /** The first node or pod that is not ready, if there is one. */
  async unreadiness(): Promise<string | undefined> {
    const { api } = this;
    const node = (await api.list('Node')).find((each) => !isReady(each));
    if (node) return `${node.metadata.name} is not ready`;
    const pod = (await api.list('Pod')).find(
      (each) => each.metadata.deletionTimestamp || !(isReady(each) || each.status.phase === 'Succeeded'),
    );
    return pod && `${pod.metadata.name} is not ready`;
  }

  /** The first harm that is found, if any. A call that failed in the last `quietSeconds` is one. */
  async firstHarm(quietSeconds: number): Promise<string | undefined> {
    const { api, shape } = this;
    const unready = await this.unreadiness();
    if (unready) return unready;
    const controllers = [...(await api.list('Deployment')), ...(await api.list('StatefulSet'))];
    const unsettled = controllers.find((each) => !isSettled(each));
    if (unsettled) return `${unsettled.metadata.name} is rolling out`;
    for (const workload of shape.workloads.filter((each) => each.role === 'client' || isService(each)).reverse()) {
      const log = await this.logs(workload, { sinceSeconds: String(quietSeconds) });
      if (FAILED_CALL.test(log)) return `calls of ${workload.name} fail`;
      if (workload.role === 'client' && !/ ok$/m.test(log)) return `${workload.name} has had no answer`;
    }
    return undefined;
  }

  async hasSettled(workload: Workload): Promise<boolean> {
    return isSettled(await this.api.get(workloadRef(this.shape, workload)));
  }

  pods({ name }: Workload): Promise<Manifest[]> {
    return this.api.list('Pod', this.shape.namespace, { labelSelector: `${this.shape.labelKey}=${name}` });
  }

  private async hasRestarted(workload: Workload): Promise<boolean> {
    const pods = (await this.pods(workload)).filter(({ metadata }) => metadata.creationTimestamp >= this.since);
    return pods.some(({ status }) => status.containerStatuses?.some((each: ContainerStatus) => each.restartCount >= 2));
  }

  private async statements(workload: Workload): Promise<string> {
    const events = (await this.api.list('Event', this.shape.namespace, { fieldSelector: 'type=Warning' })).filter(
      (event) =>
        event.involvedObject.name.startsWith(workload.name) && (event.lastTimestamp ?? event.eventTime) >= this.since,
    );
    const objects = [await this.api.get(workloadRef(this.shape, workload)), ...(await this.pods(workload))];
    return [
      ...events.map(({ message }) => message as string),
      ...objects.map(({ status }) => JSON.stringify(status)),
    ].join('\n');
  }

  private async logs(workload: Workload, query: Record<string, string>): Promise<string> {
    const read = (pod: Manifest): Promise<string> =>
      this.api.log(pod, { container: workload.name, ...query }).catch(() => '');
    return (await Promise.all((await this.pods(workload)).map(read))).join('');
  }
}

function isSettled({ metadata, spec, status }: Manifest): boolean {
  const counts = [status.replicas, status.updatedReplicas, status.readyReplicas] as (number | undefined)[];
  return status.observedGeneration === metadata.generation && counts.every((count = 0) => count === spec.replicas);
}
