import { untolerated } from '../../kube/placement.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity, EntityIndex, qualifiedName, sameEntity, uniqueEntities, type Entity } from '../../model/entity.ts';
import { UNNAMED } from '../../model/needs.ts';
import type { Observation } from '../../model/observation.ts';
import type { Resource } from '../../model/resource.ts';
import { defineSignal, type Groups } from '../../model/signal.ts';
import { formatDuration, minutes } from '../../model/time.ts';
import { nearest, shorten } from '../../model/words.ts';
import { client, describe } from '../shared/commands.ts';
import { fieldName, pathIn } from '../shared/defects.ts';
import { spanOf } from '../shared/episodes.ts';
import { ofCluster, ofIts } from '../shared/needs.ts';
import { citeSeen, isOver } from '../shared/pods/incidents.ts';
import { claimsOf, usersOf } from '../shared/pods/uses.ts';
import { hasVariant } from '../shared/predicates.ts';
import { unscheduled, type Unscheduled } from '../shared/scheduling/refusals.ts';
import { mismatchOf, type Mismatch } from './binder.ts';

const notBound = defineSignal({
  id: 'storage/claim-not-bound',
  from: [
    'kubernetes/kubernetes pkg/controller/volume/persistentvolume/pv_controller.go',
    'kubernetes-sigs/sig-storage-lib-external-provisioner controller/controller.go',
  ],
  anchors: [
    'failed to provision volume',
    'ProvisioningFailed',
    'no persistent volumes available',
    'storageclass.storage.k8s.io',
    'waiting for a volume to be created',
    'waiting for first consumer',
    'Cannot bind to requested volume',
    'already bound to a different claim',
  ],
  patterns: [
    /(?<noClass>storageclass\.storage\.k8s\.io "[^"]+" not found)/,
    /(?<noVolume>no persistent volumes available for this claim and no storage class is set)/,
    /(?<mismatch>Cannot bind to requested volume .{1,200}|volume "[^"]+" already bound to a different claim)/,
    /(?<provisioningFailed>(?:[Ff]ailed to provision volume with StorageClass|ProvisioningFailed:) .{1,600})/,
    /(?<noProvisioner>[Ww]aiting for a volume to be created,? either by (?:the )?external provisioner \S+)/,
    /(?<noConsumer>waiting for first consumer to be created before binding)/,
  ],
  fields: (groups) => ({
    variant: Object.keys(groups)
      .find((name) => groups[name])
      ?.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`),
  }),
  samples: [
    { line: 'ProvisioningFailed: storageclass.storage.k8s.io "fast" not found', variant: 'no-class' },
    { line: 'no persistent volumes available for this claim and no storage class is set', variant: 'no-volume' },
    { line: 'Cannot bind to requested volume "pv1": requested PV is too small', variant: 'mismatch' },
    {
      line: 'failed to provision volume with StorageClass "fast": rpc error: code = ResourceExhausted',
      variant: 'provisioning-failed',
    },
    {
      line: "Waiting for a volume to be created either by the external provisioner 'a.csi.test' or manually",
      variant: 'no-provisioner',
    },
    { line: 'waiting for first consumer to be created before binding', variant: 'no-consumer' },
  ],
});

// The most telling first.
const MEANINGS: Record<string, string> = {
  'no-class': 'Its storage class does not exist.',
  'provisioning-failed': 'The provisioner cannot create its volume.',
  mismatch: 'The volume that it names does not fit it.',
  'no-volume': 'It has no storage class, there is no default one, and no free volume fits it.',
  'no-provisioner': 'Its provisioner has not answered.',
  'no-consumer': 'Its class binds a volume only once a pod that uses it is scheduled.',
};
const USUAL_MS = minutes(2);

interface Unbound {
  claim?: Entity;
  seen: Observation<Groups>[];
  waiting: Unscheduled[];
}

export const pvcUnbound = defineDiagnosis({
  id: 'storage/pvc-unbound',
  summary: 'A PersistentVolumeClaim stays Pending: it has no class or matching volume, or provisioning fails.',
  component: 'Storage',
  fix: "Give the claim a storage class that exists and supports its size and access mode, or mend that class's provisioner.",
  details:
    'Waiting for the first consumer is normal, and so is a minute of provisioning. ' +
    'With WaitForFirstConsumer, a pod that cannot be scheduled is the cause and its claim only waits.',
  signals: [notBound],
  canBeRoot: true,
  breaks: [ofIts('PersistentVolumeClaim', 'stores'), ofIts('Pod', 'stores')],
  lacks: [ofCluster('provisions', { when: hasVariant('no-provisioner') })],
  find: (cluster) => unboundClaims(cluster).flatMap((unbound) => describeClaim(unbound, cluster)),
});

function unboundClaims(cluster: Cluster): Unbound[] {
  const pending = cluster.all('PersistentVolumeClaim').filter((claim) => claim.string('status', 'phase') === 'Pending');
  const claimOf = ({ source: { about, chosen } }: Observation): Entity | undefined => {
    if (about?.kind === 'PersistentVolumeClaim' && about.name) return cluster.get(about) ?? about;
    return chosen && pending.length === 1 ? pending[0] : undefined;
  };
  const seen = cluster.observations(notBound).filter((each) => claimOf(each) ?? each.source.chosen);
  const seenBy = groupBy(seen, (each) => claimOf(each)?.name);
  const unbound: Unbound[] = uniqueEntities([...pending, ...seen.map(claimOf)]).map((claim) => ({
    claim,
    seen: (seenBy.get(claim.name) ?? []).filter((each) => sameEntity(claimOf(each)!, claim)),
    waiting: [],
  }));
  const unnamed = seenBy.get(undefined) ?? [];
  if (unbound.length === 0 && unnamed.length > 0) unbound.push({ seen: unnamed, waiting: [] });
  else if (unbound.every((each) => each.seen.length === 0)) unbound[0]?.seen.push(...unnamed);

  const byClaim = new EntityIndex<Unbound>();
  for (const each of unbound) if (each.claim) byClaim.add(each.claim, each);
  const nameless = unbound.filter(({ claim }) => !claim);
  const awaitedBy = (stall: Unscheduled): Unbound[] => {
    const used = stall.pods.flatMap((pod) => claimsOf(pod, cluster));
    return used.length > 0
      ? distinct([...used.flatMap((claim) => byClaim.get(claim)), ...(stall.chosen ? nameless : [])])
      : unbound.filter(({ claim }) => mayUse(stall, claim));
  };
  for (const stall of cluster.derive(unscheduled).filter(({ obstacle }) => obstacle === 'claim')) {
    const homes = isOfMissingClaim(stall) ? [] : awaitedBy(stall);
    for (const home of homes) home.waiting.push(stall);
    if (homes.length === 0 && !isOver(stall))
      unbound.push({ claim: claimNamedBy(stall, cluster), seen: [], waiting: [stall] });
  }
  return unbound;
}

function isOfMissingClaim({ reason }: Unscheduled): boolean {
  return /persistentvolumeclaim "[^"]+" not found/.test(reason);
}

function claimNamedBy({ reason, pods, workload }: Unscheduled, cluster: Cluster): Entity | undefined {
  const name = /persistentvolumeclaim "([^"]+)"/.exec(reason)?.[1];
  return name
    ? entity('PersistentVolumeClaim', name, workload?.namespace)
    : pods.flatMap((pod) => claimsOf(pod, cluster))[0];
}

/** For a pod whose volumes a paste does not show. */
function mayUse({ workload, chosen }: Unscheduled, claim: Entity | undefined): boolean {
  return chosen && (!claim?.namespace || !workload?.namespace || claim.namespace === workload.namespace);
}

function describeMissing(claim: Entity, { workload, demands }: Unscheduled, cluster: Cluster): Mismatch {
  const object = workload ?? entity('Pod', UNNAMED);
  const field = demands
    .field('volumes')
    ?.parts()
    .map((volume) => volume.part('persistentVolumeClaim', 'claimName'))
    .find((name) => name.string() === claim.name);
  const beside = cluster.all('PersistentVolumeClaim').filter(({ namespace }) => namespace === claim.namespace);
  const [expected] = nearest(
    claim.name,
    beside.map(({ name }) => name),
  );
  return {
    defect: {
      type: 'claim-missing',
      object,
      field: field && fieldName(pathIn(object, field, cluster)),
      found: claim.name,
      expected,
    },
    meaning: `${workload ? `${workload.kind} ${qualifiedName(workload)}` : 'A pod'} names claim ${claim.name}, which does not exist`,
    evidence: field ? [field.cite()] : [],
  };
}

/** Whether the input shows the pods of its namespace, and none mounts it. */
function isUnused(claim: Resource | undefined, cluster: Cluster): boolean {
  if (!claim || usersOf(claim, cluster).length > 0) return false;
  const pods = cluster.derive(podsByNamespace).get(claim.namespace) ?? [];
  const areAllShown =
    pods.some(({ source }) => !source.chosen) || (!claim.source.chosen && cluster.hasList('pods', claim.namespace));
  // A table's row does not show what a Pending pod mounts.
  return (
    areAllShown &&
    !pods.some((pod) => pod.partial && pod.string('status', 'phase') === 'Pending' && !pod.at('spec', 'volumes'))
  );
}

function podsByNamespace(cluster: Cluster): Map<string | undefined, Resource[]> {
  return groupBy(cluster.all('Pod'), ({ namespace }) => namespace);
}

function describeClaim(unbound: Unbound, cluster: Cluster): Draft[] {
  const { claim, seen, waiting } = unbound;
  const resource = claim && cluster.get(claim);
  const stalled = waiting.filter((stall) => !isOver(stall));
  const variant = Object.keys(MEANINGS).find((name) => seen.some(({ fields }) => fields.variant === name));
  const telling = seen.filter(({ fields }) => fields.variant === variant);
  const status = statusOf(unbound, cluster);
  if (
    status === 'recovered' &&
    (!variant || variant === 'no-consumer' || variant === 'no-provisioner') &&
    !seen[0]?.source.chosen
  )
    return [];
  const start = resource?.createdAt ?? spanOf([...seen, ...stalled]).start;
  const age = status === 'recovered' ? undefined : cluster.age(start);
  const isExplained = variant !== undefined && variant !== 'no-consumer';
  const said = /^(?:provisioning-failed|mismatch|no-class)$/.test(variant ?? '')
    ? shorten(telling.at(-1)!.last.matched, 260)
    : undefined;
  const unsure = variant || stalled.length > 0 ? 'medium' : 'low';
  const schedulerSaid = stalled[0] && `The scheduler says: ${stalled[0].reason}.`;
  const isYoung = isKnownYoung(start, age, cluster);
  const onlyWaits = variant === 'no-consumer' && stalled.length === 0;
  const mismatch = status === 'recovered' || onlyWaits ? undefined : whyUnbound(unbound, stalled, cluster);
  const isMissing = mismatch?.defect?.type === 'claim-missing';
  const meaning = isExplained || !schedulerSaid ? MEANINGS[variant ?? ''] : schedulerSaid;
  const isCertain = mismatch?.defect !== undefined && variant !== 'no-provisioner';
  const subject = claim ? `Claim ${qualifiedName(claim)}` : 'A volume claim';
  const isNeeded = stalled.length > 0 || (!variant && isAskedAbout(resource, cluster));
  const isLatent =
    stalled.length === 0 && status === 'active' && (isExplained || isCertain) && isUnused(resource, cluster);
  return [
    {
      title: isMissing
        ? mismatch.meaning
        : `${subject} ${status === 'recovered' ? 'was' : 'is'} not bound${mismatch ? `: ${mismatch.meaning}` : ''}`,
      defect: mismatch?.defect,
      latent: isLatent ? 'A pod that mounts it will stay Pending.' : undefined,
      lacks: isMissing && claim ? [{ capability: 'serves', of: claim }] : [],
      explanation:
        [
          age && `It has waited ${formatDuration(age)}.`,
          mismatch ? schedulerSaid : meaning,
          // Where volumes are made by hand, no provisioner is expected, so the controller's message about one is left
          // out.
          mismatch?.evidence.length ? undefined : said,
        ]
          .filter(Boolean)
          .join(' ') || 'The input does not show why.',
      confidence: isCertain || (isExplained && variant !== 'no-provisioner' && !mismatch?.missing) ? 'high' : unsure,
      variant: isExplained || stalled.length === 0 ? variant : undefined,
      basis: [...seen, ...stalled.map(({ latest }) => latest)],
      status,
      start,
      chosen: resource?.source.chosen,
      entities: [
        ...(claim ? [claim] : stalled.flatMap(({ pods }) => pods)),
        ...stalled.map(({ workload }) => workload),
      ],
      related: [...stalled.flatMap(({ pods }) => pods), ...(claim ? usersOf(claim, cluster) : [])],
      evidence: [
        ...(mismatch?.evidence ?? []),
        ...citeSeen(telling),
        ...(resource ? [resource.cite('status', 'phase')] : []),
        ...stalled.flatMap(({ latest }) => latest.last.evidence),
      ],
      harmless: isLatent ? undefined : expected(variant, status, isNeeded, isYoung && !(isCertain && isNeeded)),
      missing: mismatch?.missing ?? (isExplained || mismatch ? undefined : ["the claim's events"]),
      next: [
        { command: describe(cluster, 'pvc', claim), why: 'shows what the provisioner answers' },
        { command: `${client(cluster)} get storageclass,pv`, why: 'shows the classes and the free volumes' },
      ],
    },
  ];
}

function whyUnbound({ claim, seen }: Unbound, stalled: Unscheduled[], cluster: Cluster): Mismatch | undefined {
  if (!claim) return undefined;
  const lacking = cluster.get(claim) ? undefined : stalled.find(isOfMissingClaim);
  if (lacking) return describeMissing(claim, lacking, cluster);
  // A claim that binds late waits for a volume that its pod's nodes can reach.
  const tried = stalled.find(({ reason }) => reason.includes('to bind'));
  const said = seen.map(({ last }) => last.message).join('\n');
  return mismatchOf(claim, said, tried ? nodesFor(tried, cluster) : [], cluster);
}

function nodesFor({ demands }: Unscheduled, cluster: Cluster): Resource[] {
  const nodes = cluster.all('Node');
  if (nodes.some((node) => node.partial && !node.at('metadata', 'labels'))) return [];
  return nodes.filter((node) => demands.selects(node) && untolerated(node, demands.tolerations).length === 0);
}

/** A person who pastes a Pending claim is asking about it, unless a class shown binds only once a pod needs it. */
function isAskedAbout(claim: Resource | undefined, cluster: Cluster): boolean {
  const bindsLate = cluster
    .all('StorageClass')
    .some((each) => each.string('volumeBindingMode') === 'WaitForFirstConsumer');
  return claim?.source.chosen === true && !bindsLate && cluster.all('Pod').length === 0;
}

function isKnownYoung(start: number | undefined, age: number | undefined, cluster: Cluster): boolean {
  return (cluster.gatheredAt !== undefined || (start ?? 0) < 0) && (age ?? Infinity) <= USUAL_MS;
}

function statusOf({ claim, waiting }: Unbound, cluster: Cluster): Draft['status'] {
  const phase = claim && cluster.get(claim)?.string('status', 'phase');
  const wasProvisioned = cluster.events(claim).some(({ reason }) => reason === 'ProvisioningSucceeded');
  const isMissing = waiting.some((stall) => stall.status === 'active' && isOfMissingClaim(stall));
  if (phase === 'Bound' || (wasProvisioned && !isMissing)) return 'recovered';
  if (phase === 'Pending' || waiting.some(({ status }) => status === 'active')) return 'active';
  return claim?.namespace && cluster.hasList('persistentvolumeclaims', claim.namespace) ? 'recovered' : undefined;
}

function expected(
  variant: string | undefined,
  status: Draft['status'],
  isNeeded: boolean,
  isYoung: boolean,
): Draft['harmless'] {
  if (status === 'recovered') return { why: 'It has been bound since, or is gone.' };
  const onlyWaits = !variant || variant === 'no-consumer';
  if ((onlyWaits || variant === 'no-provisioner') && isYoung) return { why: 'Provisioning takes a minute or two.' };
  return onlyWaits && !isNeeded
    ? { why: 'No pod is shown to be held up by it.', unless: variant ? undefined : 'linked' }
    : undefined;
}
