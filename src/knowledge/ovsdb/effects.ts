import type { Candidate, Edge } from '../../model/diagnosis.ts';
import { hours, minutes } from '../../model/time.ts';
import { isConcurrent } from '../etcd/context.ts';

/** Of an OVN pod, or of no pod that is named. */
export function isOfOvn({ entities }: Candidate): boolean {
  const objects = entities.filter(({ kind }) => kind !== 'Node');
  return objects.length === 0 || objects.some(({ name }) => /ovn/i.test(name));
}

/** What follows while a database does not serve: no new pod gets a network, and its clients give up. */
export function databaseDownEdges(applies: NonNullable<Edge['when']> = () => true): Edge[] {
  const edge = (id: string, fits: (effect: Candidate) => boolean = () => true): Edge => ({
    id,
    scope: 'cluster',
    maxLagMs: minutes(3),
    maxLeadMs: hours(24),
    when: (cause, effect, cluster) => isConcurrent(cause, effect) && fits(effect) && applies(cause, effect, cluster),
  });
  const ovn = ['pod-annotation-timeout', 'port-binding-timeout', 'controller-down', 'control-plane-failover'];
  return [
    ...ovn.map((name) => edge(`ovn/${name}`)),
    ...['workload/crash-loop', 'workload/probe-failing', 'network/service-no-endpoints'].map((id) => edge(id, isOfOvn)),
  ];
}

/** Unless both name their nodes, and have none in common. */
export function mayShareNode(...findings: [Candidate, Candidate]): boolean {
  const [ours = [], theirs = []] = findings.map(({ entities }) => entities.filter(({ kind }) => kind === 'Node'));
  return ours.length === 0 || theirs.length === 0 || ours.some((a) => theirs.some((b) => a.name === b.name));
}
