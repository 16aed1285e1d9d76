import { defineDiagnosis } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import { defineSignal } from '../../model/signal.ts';
import { client } from '../shared/commands.ts';
import { incidents } from '../shared/episodes.ts';
import { ofIts } from '../shared/needs.ts';
import { asNoise, firstHandOrConditions, howOften } from '../shared/noise.ts';

const rangeFull = defineSignal({
  id: 'network/service-range-full',
  from: ['kubernetes/kubernetes pkg/registry/core/service/storage/alloc.go'],
  anchors: ['failed to allocate a serviceIP', 'failed to allocate a nodePort'],
  patterns: [/failed to allocate a (?<what>serviceIP|nodePort)(?: for Service "(?<name>[a-z\d-]+)")?: range is full/],
  samples: [
    { line: 'Internal error occurred: failed to allocate a serviceIP: range is full', what: 'serviceIP' },
    { line: 'failed to allocate a serviceIP for Service "cart": range is full', name: 'cart' },
    { line: 'Internal error occurred: failed to allocate a nodePort: range is full', what: 'nodePort' },
  ],
});

export const serviceIpExhausted = defineDiagnosis({
  id: 'network/service-ip-exhausted',
  summary: 'No Service can be created, as the range of cluster addresses or of node ports is used up.',
  component: 'Networking',
  fix: 'Delete Services that are not used, or widen the range. From Kubernetes 1.33, a further ServiceCIDR does that.',
  details: "This range is the API server's. Pods that get no address have run out of their node's.",
  signals: [rangeFull],
  canBeRoot: true,
  layer: 'reason',
  breaks: [ofIts('Service', 'starts')],
  find: (cluster) =>
    incidents(firstHandOrConditions(cluster.observations(rangeFull)), ({ fields }) => fields.what).map((seen) => ({
      title: `No ${seen[0].fields.what === 'nodePort' ? 'node port' : 'cluster address'} is left for a new Service`,
      explanation: `The API server refused a Service ${howOften(seen)}.`,
      confidence: 'high',
      variant: seen[0].fields.what === 'nodePort' ? 'node-port' : 'cluster-ip',
      basis: seen,
      entities: seen.map(({ fields }) => (fields.name ? entity('Service', fields.name) : undefined)),
      harmless: asNoise(seen, cluster),
      next: [{ command: `${client(cluster)} get services -A`, why: 'shows which Services hold the range' }],
    })),
});
