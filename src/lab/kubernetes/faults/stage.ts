import type { Random } from '../../parts/random.ts';
import type { Program } from '../../programs.ts';
import { workloadRef } from '../application/manifests.ts';
import type { Shape, Workload } from '../application/shape.ts';
import { manifest, refOf, type LooseFields, type Manifest, type Ref } from '../cluster/api.ts';
import type { LabCluster } from '../cluster/cluster.ts';
import type { Machine } from '../cluster/machine.ts';
import { Load } from '../metrics/load.ts';
import { ClusterPrometheus } from '../metrics/prometheus.ts';
import { Watch } from './watch.ts';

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
