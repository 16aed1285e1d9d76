import type { Cluster } from '../../model/cluster.ts';
import { distinct, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { uniqueEntities } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal, type Groups } from '../../model/signal.ts';
import { minutes, seconds } from '../../model/time.ts';
import { listOf, plural } from '../../model/words.ts';
import { client, podLogs } from '../shared/commands.ts';
import { incidents, isFirstHand } from '../shared/episodes.ts';
import { ofCluster, ofNodes, ofPods } from '../shared/needs.ts';
import { thenKeyed } from '../shared/patterns.ts';

const renewalFailed = defineSignal({
  id: 'operator/lease-renewal-failed',
  from: [
    'kubernetes/client-go tools/leaderelection/leaderelection.go',
    'kubernetes/client-go@1.17 tools/leaderelection/leaderelection.go',
  ],
  anchors: ['failed to renew lease'],
  patterns: [
    /failed to renew lease (?<lease>[\w./-]+): (?<reason>.{0,80})/i,
    new RegExp(`Failed to renew lease${thenKeyed('lock')}(?<lease>[^"]+)(?:${thenKeyed('err')}(?<reason>[^"]*))?`),
  ],
  key: ['lease'],
  quietMs: seconds(60),
  samples: [
    {
      line: 'failed to renew lease kube-system/kube-scheduler: timed out waiting for the condition',
      lease: 'kube-system/kube-scheduler',
    },
    {
      line: '"Failed to renew lease" lock="shop/operator" err="context deadline exceeded"',
      reason: 'context deadline exceeded',
    },
    {
      line: '{"msg":"Failed to renew lease","v":0,"lock":"shop/operator","err":"context deadline exceeded"}',
      lease: 'shop/operator',
      reason: 'context deadline exceeded',
    },
  ],
});

const exitedAsLoser = defineSignal({
  id: 'operator/exited-without-lease',
  from: [
    'kubernetes/kubernetes cmd/kube-controller-manager/app/controllermanager.go',
    'kubernetes-sigs/controller-runtime pkg/manager/internal.go',
  ],
  anchors: ['leaderelection lost', 'leader election lost'],
  quietMs: seconds(60),
  samples: [
    { line: 'F0304 10:00:00.000000       1 server.go:257] leaderelection lost' },
    { line: '{"level":"error","msg":"problem running manager","error":"leader election lost"}' },
  ],
});

export const leaderElectionLost = defineDiagnosis({
  id: 'operator/leader-election-lost',
  summary: 'A controller exited because it could not renew its leader lease in time.',
  component: 'Control plane',
  fix: 'Find why the API server was slow or out of reach at that moment; the controller only restarts.',
  details:
    'Several controllers within a minute point at the API server or etcd; those of one node, at that node. A controller ' +
    'that is told to stop also logs that it lost the election, but without a failed renewal.',
  signals: [renewalFailed, exitedAsLoser],
  canBeRoot: false,
  breaks: [ofPods('runs')],
  lacks: [ofPods('calls'), ofCluster('api'), ofNodes('hosts')],
  excusedBy: (['reboot', 'revision', 'upgrade', 'apiserver-restart', 'etcd-restart'] as const).map((activity) => ({
    activity,
    scope: 'cluster',
    graceMs: minutes(3),
  })),
  find(cluster) {
    const seen = [...cluster.observations(renewalFailed), ...cluster.observations(exitedAsLoser)].filter(isFirstHand);
    return incidents(seen, () => '', minutes(2)).map((losses) => describe(losses, cluster));
  },
});

function describe(losses: NonEmpty<Observation<Groups>>, cluster: Cluster): Draft {
  const failures = losses.filter(
    ({ signal, fields }) => signal === renewalFailed.id && !fields.reason?.includes('context canceled'),
  );
  const pods = uniqueEntities(losses.map(({ pod }) => pod));
  const names = distinct(pods.length > 0 ? pods.map(({ name }) => name) : losses.map(({ fields }) => fields.lease));
  const nodes = distinct(losses.map(({ node }) => node));
  const wasToldToStop =
    failures.length === 0 && (!losses[0].source.chosen || losses.some(({ fields }) => fields.lease));
  const pointsAt =
    nodes.length === 1 && cluster.all('Node').length > 1
      ? `their node, ${nodes[0]}, or the API server`
      : 'the API server or etcd';
  return {
    title:
      names.length > 1
        ? `${plural(names.length, 'controller')} lost their leader leases`
        : `${names[0] ?? 'A controller'} lost its leader lease`,
    explanation:
      names.length > 1
        ? `${listOf(names)} could not renew their leases at about the same time, and exited. That points at ${pointsAt}.`
        : 'It could not renew the lease in time, so it exited to let another instance lead.',
    confidence: 'high',
    basis: losses,
    entities: pods,
    measurements: { controllers: Math.max(names.length, 1) },
    harmless: wasToldToStop
      ? { why: 'No renewal failed; a controller says this whenever it is told to stop.', unless: 'harm' }
      : undefined,
    missing: cluster.logs.some(({ source }) => (source.pod ?? source.label)?.includes('etcd'))
      ? []
      : ['etcd and API server logs of that time'],
    next: [
      {
        command: `${client(cluster)} get --raw '/readyz?verbose'`,
        why: "shows which of the API server's checks fail, etcd among them",
      },
      {
        command: podLogs(
          cluster,
          {
            kind: 'Pod',
            name: `etcd-${nodes[0] ?? 'NODE'}`,
            namespace: client(cluster) === 'oc' ? 'openshift-etcd' : 'kube-system',
          },
          'etcd',
        ),
        why: 'shows slow syncs or elections at that moment',
      },
    ],
  };
}
