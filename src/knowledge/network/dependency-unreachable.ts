import type { Cluster } from '../../model/cluster.ts';
import type { NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import { inNamespace, word } from '../shared/commands.ts';
import { incidents } from '../shared/episodes.ts';
import { ofNodes } from '../shared/needs.ts';
import { asNoise, clientsOf, firstHand, howOften, isProbe, withoutBasis } from '../shared/noise.ts';
import { failedRequests, type FailedRequest } from '../shared/traffic/failed-requests.ts';

const BY_PORT: Record<number, string> = {
  1433: 'SQL Server',
  1521: 'Oracle',
  3306: 'MySQL',
  5432: 'PostgreSQL',
  5672: 'The AMQP broker',
  6379: 'Redis',
  9042: 'Cassandra',
  9092: 'Kafka',
  9200: 'Elasticsearch',
  27_017: 'MongoDB',
};
const OBJECT_STORE = /(?:^|\.)(?:s3|minio)[.-]|^storage\.googleapis\.com$|\.blob\.core\./;

export const dependencyUnreachable = defineDiagnosis({
  id: 'network/dependency-unreachable',
  summary: 'A failing pod cannot connect to a database, broker or object store outside the cluster.',
  component: 'Workload',
  fix: 'Start the server, or open the firewall or security group between the nodes and its port.',
  details:
    'It names what is out of reach; why is not visible from inside the cluster. A name that does not resolve is DNS, ' +
    'and the failure of a pod that stays ready is harmless.',
  signals: [],
  canBeRoot: true,
  layer: 'request',
  lacks: [ofNodes('networks')],
  find(cluster) {
    const failures = failedRequests(cluster, 'outside', 'private').filter(
      (each) =>
        /^(?:refused|dial-timeout|no-route)$/.test(each.fields.reason) &&
        !each.fields.proxied &&
        kindOf(each) &&
        !isProbe(each) &&
        !/pull|image/i.test(each.first.message),
    );
    return incidents(firstHand(failures), ({ fields }) => fields.host).map((seen) => describeFailures(seen, cluster));
  },
});

function kindOf({ fields: { host, port = 0 } }: FailedRequest): string | undefined {
  return OBJECT_STORE.test(host) ? 'The object store' : BY_PORT[port];
}

function describeFailures(seen: NonEmpty<FailedRequest>, cluster: Cluster): Draft {
  const { host, port = 443, reason } = seen[0].fields;
  const clients = clientsOf(seen);
  return {
    ...withoutBasis(seen),
    title: `${kindOf(seen[0])} at ${host}:${port} is out of reach`,
    explanation: `Connections failed ${howOften(seen)}. ${reason === 'refused' ? 'The host answers, and nothing listens on that port.' : 'The host is down, or a firewall is in the way.'}`,
    confidence: 'low',
    variant: reason,
    entities: [entity('Server', `${host}:${port}`), ...clients.slice(0, 5)],
    harmless: asNoise(seen, cluster),
    next: [
      {
        command: `${inNamespace(cluster, clients[0]?.namespace)} run reach --rm -it --image=busybox -- nc -zvw5 ${word(host, 'HOST')} ${port}`,
        why: 'repeats the connection from the same namespace',
      },
    ],
  };
}
