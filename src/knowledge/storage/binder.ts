// Why a claim binds to no volume: applies the volume controller's tests to each volume, and names the test that the
// nearest one fails, as in "it asks for 10Gi; volume pv-1 holds 5Gi".
import { lookUp } from '../../graph/state.ts';
import { classOf, failedTests, type BindingTest } from '../../kube/binding.ts';
import { formatTerms, meetsTerms, termsOfVolume } from '../../kube/placement.ts';
import { formatRequirements } from '../../kube/selector.ts';
import type { Cluster } from '../../model/cluster.ts';
import { groupBy, maxBy } from '../../model/collections.ts';
import { entity, qualifiedName, reference, type Entity } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Defect } from '../../model/report.ts';
import type { Resource } from '../../model/resource.ts';
import { elapsed, minutes } from '../../model/time.ts';
import { listOf } from '../../model/words.ts';
import { patch } from '../shared/defects.ts';

export interface Mismatch {
  /** Left out where the input shows that something is wrong, and not what. */
  defect?: Defect;
  /** The end of the finding's title, such as "its storage class fast does not exist". */
  meaning: string;
  evidence: Evidence[];
  missing?: string[];
}

const BY_HAND = 'kubernetes.io/no-provisioner';
const MOST_VOLUMES = 500;

// What the binder and the provisioners say, for where the volumes are not in the input.
const SAID: [type: string, words: RegExp, meaning: string][] = [
  ['claim-capacity', /requested PV is too small/, 'the volume that it names is too small'],
  [
    'claim-access-mode',
    /incompatible accessMode|(?:invalid|unsupported|not support\w*) .{0,40}access ?modes?|access ?modes?.{0,80}(?:not |un)supported|only supports? ReadWriteOnce|Volume capabilities .{0,80}not supported|multi node access modes are only/i,
    'its access mode is not offered',
  ],
  ['claim-selector', /[Ss]elector is not supported/, 'its provisioner does not support selectors'],
  ['volume-taken', /already bound to a different claim/, 'the volume that it names belongs to another claim'],
  ['claim-class', /storageClassName does not match/, 'the volume that it names is of another class'],
];

function volumesByClass(cluster: Cluster): Map<string, Resource[]> {
  // Free ones first, so that they are among those tried.
  const isBound = (volume: Resource): number => Number(volume.string('status', 'phase') === 'Bound');
  return groupBy(
    cluster.all('PersistentVolume').toSorted((a, b) => isBound(a) - isBound(b)),
    classOf,
  );
}

/** `said` are the messages about the claim; `nodes` those that its pod may use, where the scheduler has tried. */
export function mismatchOf(
  target: Entity,
  said: string,
  nodes: readonly Resource[],
  cluster: Cluster,
): Mismatch | undefined {
  const object = reference(target);
  const claim = cluster.get(target);
  const name = (claim && classOf(claim)) || /storageclass\.storage\.k8s\.io "([^"]+)" not found/.exec(said)?.[1] || '';
  const storageClass = name ? lookUp(entity('StorageClass', name), cluster) : undefined;
  const provisioner = storageClass?.is === 'present' ? storageClass.value.string('provisioner') : undefined;
  const named = claim?.string('spec', 'volumeName');
  const isDynamic = provisioner !== undefined && provisioner !== BY_HAND && !named;
  // Volumes made by hand need only share the name of a class; the class itself need not exist.
  const volumes = named
    ? [cluster.get(entity('PersistentVolume', named)) ?? []].flat()
    : (cluster.derive(volumesByClass).get(name) ?? []).filter(
        (each) => !each.annotation('pv.kubernetes.io/provisioned-by') || provisioner === BY_HAND,
      );
  const nearest =
    claim && !isDynamic ? nearestMismatch(claim, volumes.slice(0, MOST_VOLUMES), nodes, cluster) : undefined;
  if (nearest?.defect) return nearest;

  const [type, , meaning] = SAID.find(([, words]) => words.test(said)) ?? [];
  if (type && meaning) return { defect: { type, object }, meaning, evidence: [] };
  if (nearest || (volumes.length > 0 && !isDynamic)) return nearest;

  const ofClass = (why: string): Mismatch => ({
    defect: {
      type: 'claim-class',
      object,
      field: 'spec.storageClassName',
      found: name || 'not set',
      expected: otherClasses(name, cluster),
    },
    meaning: why,
    evidence: claim?.at('spec', 'storageClassName') ? [claim.cite('spec', 'storageClassName')] : [],
  });
  if (
    storageClass?.is === 'absent' ||
    (storageClass?.is === 'unknown' && /storageclass\S* "[^"]+" not found/.test(said))
  )
    return ofClass(`its storage class ${name} does not exist`);
  if (isDynamic)
    return /external provisioner/.test(said) && !/ailed to provision/.test(said)
      ? ofClass(`the provisioner ${provisioner} of its class does not answer`)
      : undefined;
  if (named || !cluster.hasList('persistentvolumes')) return undefined;
  if (provisioner === BY_HAND) return ofClass(`its class ${name} has no provisioner and no volume`);
  return !name && (claim?.partial === false || said.includes('no storage class is set'))
    ? ofClass('it has no storage class, and no volume is without one')
    : undefined;
}

function otherClasses(name: string, cluster: Cluster): string | undefined {
  const names = cluster
    .all('StorageClass')
    .map((each) => each.name)
    .filter((each) => each !== name);
  return names.length > 1 ? `one of ${listOf(names)}` : names[0];
}

function nearestMismatch(
  claim: Resource,
  volumes: readonly Resource[],
  nodes: readonly Resource[],
  cluster: Cluster,
): Mismatch | undefined {
  const isInReach = (volume: Resource): boolean => {
    const terms = termsOfVolume(volume);
    return terms.length === 0 || nodes.length === 0 || nodes.some((node) => meetsTerms(terms, node));
  };
  const tried = volumes.map((volume) => ({
    volume,
    failed: [...failedTests(claim, volume), ...(isInReach(volume) ? [] : ['topology' as const])],
  }));
  const nearest = maxBy(tried, ({ volume, failed }) => -distance(claim, volume, failed.length));
  if (!nearest) return undefined;
  const {
    volume,
    failed: [test],
  } = nearest;
  if (test) return describeFailure(test, claim, volume, cluster);
  if (claim.at('spec', 'accessModes')) return undefined;
  return {
    meaning: `the free volume ${volume.name} does not fit its size, access mode or selector`,
    evidence: [volume.cite('status', 'phase')],
    missing: [`the YAML of claim ${claim.name}, since \`describe\` does not show what it asks for`],
  };
}

// Each weight outranks all those after it; the time between the two creations adds less than 1.
const PER_FAILED_TEST = 4;
const IN_USE = 2;

/** The volume meant for a claim fails the fewest tests, is not in use, and was made at about the same time. */
function distance(claim: Resource, volume: Resource, failures: number): number {
  const apart = Math.abs(elapsed(volume.createdAt, claim.createdAt) ?? 0);
  const isBound = volume.string('status', 'phase') === 'Bound';
  return PER_FAILED_TEST * failures + (isBound ? IN_USE : 0) + apart / (apart + minutes(1));
}

function describeFailure(
  test: BindingTest | 'topology',
  claim: Resource,
  volume: Resource,
  cluster: Cluster,
): Mismatch {
  const object = reference(claim);
  const differs = (type: string, path: string[], found: string, expected: string, meaning: string): Mismatch => ({
    defect: { type, object, field: ['spec', ...path].join('.'), found, expected },
    meaning,
    evidence: [claim.cite('spec', ...path), volume.cite()],
  });
  const both = (read: (each: Resource) => string): [string, string] => [read(claim), read(volume)];
  switch (test) {
    case 'class': {
      const [found, expected] = both((each) => classOf(each) || 'none');
      return differs(
        'claim-class',
        ['storageClassName'],
        found,
        expected,
        `its class is ${found}; that of volume ${volume.name} is ${expected}`,
      );
    }
    case 'capacity': {
      const [wanted, held] = [
        claim.at('spec', 'resources', 'requests', 'storage'),
        volume.at('spec', 'capacity', 'storage'),
      ].map(String);
      return differs(
        'claim-capacity',
        ['resources', 'requests', 'storage'],
        wanted!,
        `at most ${held}`,
        `it asks for ${wanted}; volume ${volume.name} holds ${held}`,
      );
    }
    case 'access-mode': {
      const [found, expected] = both((each) => each.array('spec', 'accessModes').map(String).join(', '));
      return differs(
        'claim-access-mode',
        ['accessModes'],
        found,
        expected,
        `it asks for ${found}; volume ${volume.name} offers ${expected}`,
      );
    }
    case 'volume-mode': {
      const [found, expected] = both((each) => each.string('spec', 'volumeMode') ?? 'Filesystem');
      return differs(
        'claim-volume-mode',
        ['volumeMode'],
        found,
        expected,
        `its volume mode is ${found}; that of volume ${volume.name} is ${expected}`,
      );
    }
    case 'selector': {
      const [found, expected] = [
        formatRequirements(claim.at('spec', 'selector')),
        formatRequirements(volume.labels) || 'no label',
      ];
      return differs(
        'claim-selector',
        ['selector'],
        found,
        expected,
        `it selects ${found}; volume ${volume.name} has ${expected}`,
      );
    }
    case 'taken':
      return describeTaken(object, volume, cluster);
    case 'topology': {
      const found = formatTerms(termsOfVolume(volume));
      return {
        defect: { type: 'volume-topology', object, found },
        meaning: `volume ${volume.name} is only where ${found}, and no node that its pod may use is`,
        evidence: [volume.cite('spec', 'nodeAffinity')],
      };
    }
  }
}

function describeTaken(object: Entity, volume: Resource, cluster: Cluster): Mismatch {
  const [name, namespace] = ['name', 'namespace'].map((field) => volume.string('spec', 'claimRef', field));
  const holder = name ? `claim ${qualifiedName({ name, namespace })}` : 'another claim';
  const phase = volume.string('status', 'phase');
  const held = phase === 'Released' ? 'released, and still held for' : 'reserved for';
  const found = `volume ${volume.name} is ${phase === 'Bound' ? 'bound to' : held} ${holder}`;
  // Freeing a Released volume would hand its data to this claim, which only its owner can want.
  const remedy = phase === 'Available' ? patch(cluster, reference(volume), ['spec', 'claimRef']) : undefined;
  return {
    defect: { type: 'volume-taken', object, found, expected: 'a free volume', remedy },
    meaning: found,
    evidence: [name ? volume.cite('spec', 'claimRef', 'name') : volume.cite('status', 'phase')],
  };
}
