import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Candidate, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { byStart, earliest, elapsed, formatDuration, minutes } from '../../model/time.ts';
import { listOf, plural, shorten } from '../../model/words.ts';
import { client } from '../shared/commands.ts';
import { durationOf, inSeconds, placed } from '../shared/episodes.ts';
import { ofCluster, ofNodes } from '../shared/needs.ts';
import { isNodeReady, nodeEntity, nodeObject } from '../shared/nodes/state.ts';
import { forms, type Formed } from '../shared/patterns.ts';
import { signingRequests, type SigningRequest } from './signing-requests.ts';

type Unapproved = Observation<Formed<'no-certificate' | 'handshake' | 'refused'>>;

const unapproved = defineSignal<Unapproved['fields']>({
  id: 'machine/unapproved-request',
  from: [
    'kubernetes/kubernetes pkg/kubelet/kubelet.go',
    'golang/go src/crypto/tls/alert.go',
    'openshift/cluster-machine-approver pkg/controller/csr_check.go',
    'openshift/cluster-machine-approver pkg/controller/controller.go',
  ],
  anchors: [
    'no serving certificate available',
    'tls: internal error',
    'failed to find machine for node',
    'not in machine names',
    'not in machine addresses',
    'too many recent pending CSRs',
    'No target machine for node',
    'machine with InternalDNS matching',
    'Unrecoverable serving cert error',
  ],
  ...forms([
    ['no-certificate', /no serving certificate available for the kubelet/],
    ['handshake', /(?::10250\b.{0,400}?|error dialing backend: )remote error: tls: internal error/],
    [
      'refused',
      /(?:failed to find machine (?:for node|with InternalDNS matching)|No target machine for node) "?(?<node>[\w.-]+)/,
    ],
    [
      'refused',
      /(?:DNS name|IP address) \S+ not in machine (?:names|addresses)|Unrecoverable serving cert error, cannot approve|Ignoring all CSRs as too many recent pending CSRs seen/,
    ],
  ]),
  samples: [
    {
      line: 'http: TLS handshake error from 10.0.0.4:41234: no serving certificate available for the kubelet',
      form: 'no-certificate',
    },
    { line: 'Get "https://10.0.0.4:10250/containerLogs/a/b/c": remote error: tls: internal error', form: 'handshake' },
    { line: 'csr-b7k2x: failed to find machine for node w-1, cannot approve', form: 'refused', node: 'w-1' },
    { line: "csr-b7k2x: DNS name 'w-1' not in machine names: w-1.example.test", form: 'refused' },
    {
      line: 'Pending CSRs: 131; Max pending allowed: 106. Ignoring all CSRs as too many recent pending CSRs seen',
      form: 'refused',
    },
    { line: 'csr-b7k2x: failed to find machine with InternalDNS matching w-1, cannot approve', node: 'w-1' },
    {
      line: 'csr-b7k2x: Unrecoverable serving cert error, cannot approve: unable to find machine for node',
      form: 'refused',
    },
  ],
});

const USUAL_WAIT_MS = minutes(5);
export const isClient = (cause: Candidate): boolean => cause.variant === 'client';

export const csrPending = defineDiagnosis({
  id: 'machine/csr-pending',
  summary: "Kubelets' requests for client or serving certificates are not approved.",
  component: 'Machine API / machine approver',
  fix: 'Check that the requests come from your nodes, then approve them: the client requests first, then the serving ones that follow.',
  details:
    'Without a client certificate a host has no Node, or is NotReady after a long shutdown. Without a serving certificate ' +
    'it is Ready, but logs, exec and metrics fail. A few minutes of waiting, or a request that a later one replaced, is harmless.',
  signals: [unapproved],
  canBeRoot: true,
  layer: 'request',
  onset: 'standing',
  breaks: [
    ofNodes('joins', { when: isClient }),
    ofCluster('joins', { when: (request) => isClient(request) && !request.harmless }),
  ],
  find(cluster) {
    const seen = placed(cluster.observations(unapproved), cluster).filter(({ status }) => status !== 'recovered');
    const all = signingRequests(cluster);
    const waiting = groupBy(
      all.filter((request) => isWaiting(request, all, cluster)),
      ({ use }) => use,
    );
    if (waiting.size > 0) return [...waiting.values()].map((requests) => describeRequests(requests, seen, cluster));
    return seen.length > 0 ? [describeMessages(seen, all.length > 0 || showsApproval(cluster), cluster)] : [];
  },
});

function isWaiting(request: SigningRequest, all: readonly SigningRequest[], cluster: Cluster): boolean {
  if (request.state !== 'pending') return false;
  if (request.use === 'client' && isNodeReady(nodeObject(request.node, cluster)) && !isRenewal(request)) return false;
  return !all.some(
    ({ state, use, node, resource }) =>
      state === 'approved' &&
      use === request.use &&
      node === request.node &&
      (elapsed(request.resource.createdAt, resource.createdAt) ?? -1) > 0,
  );
}

function showsApproval(cluster: Cluster): boolean {
  return cluster.pastes.some((lines) =>
    lines.some(({ text }) =>
      /CSR \S+ approved|[Cc]ertificate signing request .{0,20}is (?:approved|issued)/.test(text),
    ),
  );
}

function isRenewal({ resource }: SigningRequest): boolean {
  return resource.string('spec', 'username')?.startsWith('system:node:') ?? false;
}

const COST = {
  client: 'Until then those kubelets cannot talk to the API server, so their hosts do not join or stay NotReady.',
  serving: 'Until then those kubelets cannot serve TLS, so logs, exec and metrics fail for their pods.',
};

function describeRequests(requests: NonEmpty<SigningRequest>, seen: Unapproved[], cluster: Cluster): Draft {
  const [{ use, resource }] = requests;
  const own = seen.filter(({ fields }) => use === 'serving' || fields.form === 'refused');
  const oldestFirst = requests
    .map((each) => each.resource)
    .sort((a, b) => byStart({ start: a.createdAt }, { start: b.createdAt }));
  const start = earliest(oldestFirst.map(({ createdAt }) => createdAt));
  const age = cluster.age(start);
  const nodes = distinct(requests.map(({ node }) => node));
  const refusal = own.find(({ fields }) => fields.form === 'refused');
  const isFresh =
    (age ?? Infinity) < USUAL_WAIT_MS &&
    (resource.partial || cluster.gatheredAt !== undefined) &&
    !own.some(({ fields }) => fields.form === 'handshake');
  return {
    title: `${plural(requests.length, `kubelet ${use} certificate request`)} ${requests.length > 1 ? 'are' : 'is'} waiting for approval`,
    explanation: [
      nodes.length > 0 && `They are for ${listOf(nodes)}.`,
      age && `The oldest has waited ${formatDuration(age)}.`,
      COST[use],
      refusal && `The approver says: ${shorten(refusal.first.matched, 160)}.`,
    ]
      .filter(Boolean)
      .join(' '),
    confidence: 'high',
    variant: use,
    status: 'active',
    start,
    basis: own,
    chosen: resource.source.chosen,
    entities: [...nodes.map(nodeEntity), ...oldestFirst.slice(0, 5)],
    evidence: [
      ...oldestFirst.slice(0, 2).map((each) => each.cite()),
      ...own.slice(0, 4).flatMap(({ first }) => first.evidence),
    ],
    measurements: { count: requests.length, waitedSeconds: inSeconds(age) },
    harmless: isFresh ? { why: 'The requests are only minutes old.', unless: 'harm' } : undefined,
    next: nextSteps(cluster),
  };
}

function describeMessages(seen: Unapproved[], hasRequests: boolean, cluster: Cluster): Draft {
  const isServing = seen.some(({ fields }) => fields.form !== 'refused');
  const failsUsers = seen.some(({ fields }) => fields.form === 'handshake');
  const isSettled = hasRequests || cluster.hasList('certificatesigningrequests');
  const isBrief =
    !failsUsers && (durationOf(seen) ?? Infinity) < minutes(0.5) && seen.every(({ source }) => !source.chosen);
  const nodes = distinct(
    seen.filter(({ fields }) => fields.form === 'no-certificate' || fields.node).map(({ node }) => node),
  );
  return {
    title: isServing
      ? `The kubelet on ${listOf(nodes) || 'a node'} has no serving certificate`
      : "The machine approver does not approve kubelets' requests",
    explanation: isServing
      ? `That is what a kubelet does while its request waits for approval. ${COST.serving}`
      : `It says: ${shorten(seen[0]!.first.matched, 160)}.`,
    confidence: isSettled ? 'low' : 'medium',
    variant: isServing ? 'serving' : 'client',
    basis: seen,
    entities: nodes.map(nodeEntity),
    harmless:
      (isSettled && !failsUsers) || isBrief
        ? { why: 'No request is known to be waiting; a new node says this until its own is approved.' }
        : undefined,
    missing: isSettled ? [] : ['the list of CSRs'],
    next: nextSteps(cluster),
  };
}

function nextSteps(cluster: Cluster): Draft['next'] {
  const list = {
    command: `${client(cluster)} get csr --sort-by=.metadata.creationTimestamp`,
    why: 'lists the pending requests, and who made them',
  };
  if (client(cluster) !== 'oc') return [list];
  return [
    list,
    {
      command: 'oc -n openshift-cluster-machine-approver logs deploy/machine-approver -c machine-approver-controller',
      why: 'says why it did not approve them',
    },
  ];
}
