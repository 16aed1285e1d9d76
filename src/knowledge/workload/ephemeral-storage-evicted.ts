import type { Cluster } from '../../model/cluster.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { defineSignal, type Groups } from '../../model/signal.ts';
import { hours, latest } from '../../model/time.ts';
import { inNamespace, word } from '../shared/commands.ts';
import { podsDown } from '../shared/needs.ts';
import { draftOf, isReplaced, whoOf, workloadIncidents, type Incident } from '../shared/pods/incidents.ts';
import { reportsOf } from '../shared/pods/stalls.ts';

const overLimit = defineSignal({
  id: 'workload/ephemeral-limit-exceeded',
  from: ['kubernetes/kubernetes pkg/kubelet/eviction/helpers.go', 'unconfirmed: emptyDir usage exceeds'],
  anchors: [
    'ephemeral local storage usage exceeds',
    'its local ephemeral storage limit',
    'Usage of EmptyDir volume',
    'emptyDir usage exceeds',
  ],
  patterns: [
    /ephemeral local storage usage exceeds the total limit of containers (?<limit>\d\w*)?/,
    /exceeded its local ephemeral storage limit "?(?<limit>\d\w*)?/,
    /Usage of EmptyDir volume "(?<volume>[^"]+)" exceeds the limit "?(?<limit>\d\w*)?/,
    /emptyDir usage exceeds the limit "?(?<limit>\d\w*)?/,
  ],
  samples: [
    { line: 'Evicted: Pod ephemeral local storage usage exceeds the total limit of containers 1Gi.', limit: '1Gi' },
    { line: 'Container app exceeded its local ephemeral storage limit "500Mi".', limit: '500Mi' },
    { line: 'Usage of EmptyDir volume "cache" exceeds the limit "2Gi".', volume: 'cache' },
    { line: 'emptyDir usage exceeds the limit "2Gi"', limit: '2Gi' },
  ],
});

export const ephemeralStorageEvicted = defineDiagnosis({
  id: 'workload/ephemeral-storage-evicted',
  summary: 'A pod was evicted for going over its own ephemeral-storage or emptyDir limit.',
  component: 'Workload',
  fix: 'Raise the limit, write less to logs and scratch space, or move the data to a persistent volume.',
  details:
    '"The node was low on resource" is the node\'s disk pressure instead. An old evicted pod whose replacement runs is harmless.',
  signals: [overLimit],
  canBeRoot: true,
  breaks: podsDown('runs'),
  find: (cluster) =>
    workloadIncidents(cluster, reportsOf(cluster, overLimit)).map((evictions) => describeEvictions(evictions, cluster)),
});

function describeEvictions(evictions: Incident<Groups>, cluster: Cluster): Draft {
  const { seen, pods, workload, chosen } = evictions;
  const { volume, limit } = seen[0]?.fields ?? {};
  const resources = pods.map((pod) => cluster.get(pod));
  const end = latest([evictions.end, ...resources.map((pod) => pod?.condition('Ready')?.since ?? pod?.createdAt)]);
  const replaced = workload !== undefined && isReplaced(workload, cluster);
  const isOld = (cluster.age(end) ?? 0) > (chosen ? hours(24) : hours(1));
  return {
    ...draftOf(evictions),
    title: `The kubelet evicted ${whoOf(evictions)} for using too much local storage`,
    explanation: `${volume ? `Its emptyDir volume ${volume}` : 'What it wrote to logs and scratch space'} went over the pod's own limit${limit ? ` of ${limit}` : ''}. The node's disk need not be full.`,
    confidence: 'high',
    variant: volume ? 'empty-dir' : 'container',
    status: replaced && isOld ? 'recovered' : 'unknown',
    harmless: replaced && isOld ? { why: 'It was long ago, and its replacement runs.' } : undefined,
    next: [
      {
        command: `${inNamespace(cluster, workload?.namespace)} exec ${word(workload && cluster.podsOf(workload).find((pod) => pod.string('status', 'phase') === 'Running')?.name, 'POD')} -- du -xsh /tmp /var`,
        why: 'shows what grows in its replacement',
      },
    ],
  };
}
