import { ABSENT } from '../partial.ts';
import { integer, labelSelector } from '../tables/table.ts';
import { conditionsOf, labelsOf, listOf, phaseOf, taintOf } from './common.ts';
import { containersIn, containerSpec, containerStatus, type DescribedContainer } from './containers.ts';
import {
  cited,
  citedAll,
  dateOf,
  flagOf,
  numberOf,
  parsed,
  shownAs,
  textOf,
  type DraftObject,
  type DraftValue,
} from './draft.ts';
import { find, flattened, runsOf, type Field } from './fields.ts';

export function describedPod(fields: readonly Field[]): DraftObject {
  const containers = containersIn(fields);
  // A container's Reason and Message stand at the top too where indentation was lost.
  const ofContainers = new Set(containers.flatMap((container) => container.fields));
  const own = fields.filter((field) => !ofContainers.has(field));
  const node = find(fields, 'Node');
  const isWhole = find(fields, 'Containers') && find(fields, 'Volumes');
  return {
    spec: {
      ...podSpec(fields),
      runtimeClassName: textOf(find(fields, 'Runtime Class Name')),
      nodeName: shownAs(node, (value) => /^[^</]+/.exec(value)?.[0] ?? ABSENT),
    },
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
      conditions: conditionsOf(fields) ?? (isWhole && node?.value === '<none>' ? cited([], node) : undefined),
      initContainerStatuses: each(containers, true, containerStatus),
      containerStatuses: each(containers, false, containerStatus),
    },
  };
}

/** Of a pod, or of a controller's Pod Template. */
export function podSpec(fields: readonly Field[]): DraftObject {
  const containers = containersIn(fields);
  const volumes = find(fields, 'Volumes');
  const isWhole = find(fields, 'Labels') && find(fields, 'Containers') && volumes;
  return {
    priority: numberOf(find(fields, 'Priority')),
    priorityClassName: textOf(find(fields, 'Priority Class Name', 'PriorityClassName')),
    serviceAccountName: textOf(find(fields, 'Service Account')),
    initContainers: each(containers, true, containerSpec) ?? (isWhole && ABSENT),
    containers: each(containers, false, containerSpec),
    volumes: cited(volumes?.children.map(volume), volumes),
    nodeSelector: labelsOf(find(fields, 'Node-Selectors')),
    tolerations: listOf(find(fields, 'Tolerations'), (text) => ({
      ...taintOf(text),
      operator: text.includes('op=Exists') ? 'Exists' : undefined,
      tolerationSeconds: integer(/ for (\d+)s/.exec(text)?.[1]),
    })),
    topologySpreadConstraints: listOf(find(fields, 'Topology Spread Constraints'), spreadConstraint),
  };
}

function spreadConstraint(text: string): DraftValue {
  const [, topologyKey, whenUnsatisfiable, skew, selector] =
    /^(\S+):(\w+) when max skew (\d+) is exceeded(?: for selector (.+))?/.exec(text) ?? [];
  return (
    topologyKey && { topologyKey, whenUnsatisfiable, maxSkew: integer(skew), labelSelector: labelSelector(selector) }
  );
}

function each(
  containers: DescribedContainer[],
  isInit: boolean,
  read: (container: DescribedContainer) => DraftValue,
): DraftValue {
  const drafts = containers.filter((container) => container.isInit === isInit).map(read);
  return drafts.some((draft) => draft !== undefined) ? drafts : undefined;
}

const VOLUME_SOURCES = new Map<string, (fields: Field[]) => DraftObject>([
  [
    'PersistentVolumeClaim',
    (fields) => ({
      persistentVolumeClaim: {
        claimName: textOf(find(fields, 'ClaimName')),
        readOnly: flagOf(find(fields, 'ReadOnly')),
      },
    }),
  ],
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
  [
    'HostPath',
    (fields) => ({ hostPath: { path: textOf(find(fields, 'Path')), type: textOf(find(fields, 'HostPathType')) } }),
  ],
  ['LocalVolume', (fields) => ({ local: { path: textOf(find(fields, 'Path')) } })],
  [
    'EmptyDir',
    (fields) => ({
      emptyDir: { medium: textOf(find(fields, 'Medium')), sizeLimit: textOf(find(fields, 'SizeLimit')) },
    }),
  ],
  ['NFS', (fields) => ({ nfs: { server: textOf(find(fields, 'Server')), path: textOf(find(fields, 'Path')) } })],
  [
    'CSI',
    (fields) => ({
      csi: { driver: textOf(find(fields, 'Driver')), volumeHandle: textOf(find(fields, 'VolumeHandle')) },
    }),
  ],
  ['Projected', (fields) => ({ projected: { sources: projectedSources(fields) } })],
  ['DownwardAPI', () => ({ downwardAPI: {} })],
]);

function projectedSources(fields: Field[]): DraftValue {
  const opens = ({ key }: Field): boolean =>
    /^(?:SecretName|ConfigMapName|DownwardAPI|TokenExpirationSeconds)$/.test(key);
  return runsOf(fields, opens).map(([first, second]) => {
    if (first.key === 'DownwardAPI') return cited({ downwardAPI: {} }, first);
    if (first.key === 'TokenExpirationSeconds') return { serviceAccountToken: { expirationSeconds: numberOf(first) } };
    // Older versions print the address of `optional` where it is set, and `<nil>` where not.
    const optional = shownAs(second, (value) => value === 'true' || value.startsWith('0x'));
    return { [first.key === 'SecretName' ? 'secret' : 'configMap']: { name: textOf(first), optional } };
  });
}

/** Of a pod's volume, or of a PersistentVolume. */
export function volumeSource(fields: Field[] = []): DraftObject | undefined {
  const [type = ''] = find(fields, 'Type')?.value.split(' ') ?? [];
  return VOLUME_SOURCES.get(type)?.(fields);
}

function volume(field: Field): DraftValue {
  return citedAll({ name: field.key, ...volumeSource(field.children) }, flattened([field]));
}
