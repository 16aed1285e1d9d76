import { integer } from '../tables/table.ts';
import { conditionsOf, labelsOf, listOf, phaseOf, taintOf } from './common.ts';
import { type Container, containersIn, containerSpec, containerStatus } from './containers.ts';
import { citedAll, dateOf, type Draft, type DraftObject, flagOf, numberOf, parsed, textOf } from './draft.ts';
import { type Field, find, flattened } from './fields.ts';

export function describedPod(fields: readonly Field[]): DraftObject {
  const containers = containersIn(fields);
  // A container's Reason and Message stand at the top too where indentation was lost.
  const ofContainers = new Set(containers.flatMap((container) => container.fields));
  const own = fields.filter((field) => !ofContainers.has(field));
  const node = find(fields, 'Node');
  return {
    spec: { ...podSpec(fields), nodeName: parsed(node, (value) => value.split('/')[0] || undefined) },
    status: {
      phase: phaseOf(own),
      reason: textOf(find(own, 'Reason')),
      message: textOf(find(own, 'Message')),
      hostIP: parsed(node, (value) => value.split('/')[1] || undefined),
      podIP: textOf(find(fields, 'IP')),
      podIPs: find(fields, 'IPs')?.children.map((address) => ({ ip: textOf(address) })),
      startTime: dateOf(find(fields, 'Start Time')),
      qosClass: textOf(find(fields, 'QoS Class', 'QoS Tier')),
      nominatedNodeName: textOf(find(fields, 'NominatedNodeName')),
      conditions: conditionsOf(fields),
      initContainerStatuses: each(containers, true, containerStatus),
      containerStatuses: each(containers, false, containerStatus),
    },
  };
}

/** Of a pod, or of a controller's Pod Template. */
export function podSpec(fields: readonly Field[]): DraftObject {
  const containers = containersIn(fields);
  return {
    priority: numberOf(find(fields, 'Priority')),
    priorityClassName: textOf(find(fields, 'Priority Class Name', 'PriorityClassName')),
    serviceAccountName: textOf(find(fields, 'Service Account')),
    initContainers: each(containers, true, containerSpec),
    containers: each(containers, false, containerSpec),
    volumes: find(fields, 'Volumes')?.children.map(volume),
    nodeSelector: labelsOf(find(fields, 'Node-Selectors')),
    tolerations: listOf(find(fields, 'Tolerations'), (text) => ({
      ...taintOf(text),
      operator: text.includes('op=Exists') ? 'Exists' : undefined,
      tolerationSeconds: integer(/ for (\d+)s/.exec(text)?.[1]),
    })),
  };
}

function each(containers: Container[], isInit: boolean, read: (container: Container) => Draft): Draft {
  const drafts = containers.filter((container) => container.isInit === isInit).map(read);
  return drafts.some((draft) => draft !== undefined) ? drafts : undefined;
}

const VOLUME_SOURCES = new Map<string, (fields: Field[]) => DraftObject>([
  ['PersistentVolumeClaim', (fields) => ({ persistentVolumeClaim: { claimName: textOf(find(fields, 'ClaimName')) } })],
  [
    'Secret',
    (fields) => ({
      secret: { secretName: textOf(find(fields, 'SecretName')), optional: flagOf(find(fields, 'Optional')) },
    }),
  ],
  [
    'ConfigMap',
    (fields) => ({ configMap: { name: textOf(find(fields, 'Name')), optional: flagOf(find(fields, 'Optional')) } }),
  ],
  ['HostPath', (fields) => ({ hostPath: { path: textOf(find(fields, 'Path')) } })],
  [
    'EmptyDir',
    (fields) => ({
      emptyDir: { medium: textOf(find(fields, 'Medium')), sizeLimit: textOf(find(fields, 'SizeLimit')) },
    }),
  ],
  ['NFS', (fields) => ({ nfs: { server: textOf(find(fields, 'Server')), path: textOf(find(fields, 'Path')) } })],
  ['CSI', (fields) => ({ csi: { driver: textOf(find(fields, 'Driver')) } })],
  ['Projected', () => ({ projected: {} })],
  ['DownwardAPI', () => ({ downwardAPI: {} })],
]);

function volume(field: Field): Draft {
  const [type = ''] = find(field.children, 'Type')?.value.split(' ') ?? [];
  return citedAll({ name: field.key, ...VOLUME_SOURCES.get(type)?.(field.children) }, flattened([field]));
}
