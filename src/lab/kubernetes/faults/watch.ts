import { workloadRef } from '../application/manifests.ts';
import { isService, type Shape, type Workload } from '../application/shape.ts';
import type { AdminApi, LooseFields, Manifest } from '../cluster/api.ts';
import { isReady } from '../cluster/cluster.ts';

/** Whether the fault is to be seen in the cluster now. */
export type HarmCheck = () => Promise<boolean>;

/** How each program of the application begins its report of a failed call. */
const FAILED_CALL = /(?:GET \S+|query|cache command) failed|\[error\]/;

/** Tells harm and health from what the cluster shows. It owes nothing to the analyser. */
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

  /** The first sign that all is not well, if there is one. No call may have failed for `quietSeconds`. */
  async ailment(quietSeconds: number): Promise<string | undefined> {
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
    return pods.some(({ status }) => status.containerStatuses?.some((each: LooseFields) => each.restartCount >= 2));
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
