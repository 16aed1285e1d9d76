import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import type { Resource } from '../../model/resource.ts';
import { defineSignal } from '../../model/signal.ts';
import { earliest } from '../../model/time.ts';
import { listOf, plural, shorten } from '../../model/words.ts';
import { isPlainKubernetes, word } from '../shared/commands.ts';
import { ofCluster } from '../shared/needs.ts';
import { usualJoinMs } from '../shared/nodes/state.ts';
import { hasJoined, MACHINE_API, phaseOf } from './hosts.ts';

// The first that fits counts.
const VARIANTS = {
  removed: {
    pattern: /Can't find created instance|InstanceMissing|[Ii]nstance not found on provider/,
    meaning: 'its instance was removed outside the cluster',
    fix: 'Delete the Machine, so that its MachineSet replaces it.',
  },
  quota: {
    pattern: /(?:Instance|Vcpu|Address|Volume)LimitExceeded|MaxSpotInstanceCount|quota/i,
    meaning: "the account's quota is used up",
    fix: "Raise the account's quota, or free some of it.",
  },
  capacity: {
    pattern:
      /Insufficient\w*(?:Capacity|Addresses)|SkuNotAvailable|Allocation(?:Request|Failed)|RESOURCE_POOL_EXHAUSTED|not have enough resources|out of resources|insufficient capacity|No valid host|Insufficient (?:disk|resources)|No available BareMetalHost/,
    meaning: 'the provider has no capacity for it there',
    fix: 'Choose another instance type or zone, or add capacity.',
  },
  credentials: {
    pattern:
      /Unauthorized|AuthFailure|AuthorizationFailed|AccessDenied|InvalidClientTokenId|AADSTS|invalid_(?:grant|client)|[Pp]ermission|credentials|incorrect user name or password|not authorized|\b40[13]\b/,
    meaning: "the provider does not accept the cluster's credentials",
    fix: "Renew the machine API's cloud credentials, or grant them the missing permission.",
  },
  unreachable: {
    pattern: /dial tcp|i\/o timeout|x509|proxyconnect|send request failed/,
    meaning: "the provider's API cannot be reached",
    fix: "Restore the path from the machine controller to the provider's API.",
  },
  invalid: {
    pattern:
      /Invalid|invalid|not found|NotFound|does not exist|Unsupported|not supported|no (?:subnet|image|security group)/,
    meaning: 'its provider spec names something invalid or missing',
    fix: "Correct the MachineSet's providerSpec, then delete the failed Machines.",
  },
};
type Variant = keyof typeof VARIANTS;
type Refusal = Observation<{ machine?: string; variant?: Variant; reason: string }>;

const CODES = [
  'InstanceLimitExceeded',
  'MaxSpotInstanceCountExceeded',
  'InsufficientFreeAddressesInSubnet',
  'OverconstrainedAllocationRequest',
  'VcpuLimitExceeded',
  'InsufficientInstanceCapacity',
  'SkuNotAvailable',
  'ZonalAllocationFailed',
  'ZONE_RESOURCE_POOL_EXHAUSTED',
  'No valid host was found',
  "Can't find created instance",
  'No available BareMetalHost',
];
const FAILURES = [
  'failed to create machine',
  'error creating machine',
  'launching instance',
  'launching source instance',
  'creating EC2 instance',
  'failed to create scope for machine',
  'MachineCreationFailed',
  'failed to create vm',
  'associated with this pod failed',
  'launching nodeclaim',
];
// These read like refusals and are none: waiting for an instance, failures of the cluster's own API, and a disk's
// quota.
const NOT_A_REFUSAL =
  /requeue in|etcdserver|has been modified|has not finished|not completed|provision volume|CreateVolume/i;

const refusal = defineSignal<Refusal['fields']>({
  id: 'machine/creation-refused',
  from: [
    'openshift/machine-api-operator pkg/controller/machine/controller.go',
    'openshift/machine-api-provider-aws pkg/actuators/machine/instances.go',
    'openshift/cluster-api-provider-baremetal pkg/cloud/baremetal/actuators/machine/actuator.go',
    'kubernetes-sigs/karpenter pkg/controllers/nodeclaim/lifecycle/launch.go',
    "unconfirmed: the clouds' error codes",
  ],
  anchors: [...CODES, ...FAILURES, 'exceeding approved', 'exceeded.  Limit', 'exceeded. Limit'],
  patterns: [
    new RegExp(
      `(?:(?:${FAILURES.join('|')})\\b(?![ -](?:config|set|pool|deployment|health|client|api))[^:]{0,120}: )+(?<reason>.{1,500})`,
      'i',
    ),
    new RegExp(
      `(?<reason>(?:${CODES.join('|')}|exceeding approved [\\w ]{1,60}Cores quota|Quota '\\w*CPUS\\w*' exceeded).{0,400})`,
    ),
  ],
  fields({ reason = '' }, message) {
    if (NOT_A_REFUSAL.test(message)) return undefined;
    const machine = /([a-z\d][\w.-]{0,200}): (?:reconciler failed|failed to create)/.exec(message)?.[1];
    const variant = (Object.keys(VARIANTS) as Variant[]).find((each) => VARIANTS[each].pattern.test(reason));
    return { machine: machine?.includes('-') ? machine : undefined, variant, reason };
  },
  key: ['machine', 'variant'],
  samples: [
    {
      line: 'w-a-b7k2x: reconciler failed to Create machine: failed to launch instance: error launching instance: You have requested more vCPU capacity: VcpuLimitExceeded',
      machine: 'w-a-b7k2x',
      variant: 'quota',
    },
    {
      line: 'error creating EC2 instance: InsufficientInstanceCapacity: We currently do not have sufficient capacity',
      variant: 'capacity',
    },
    {
      line: 'Operation could not be completed as it results in exceeding approved standardDSv3Family Cores quota.',
      variant: 'quota',
    },
    { line: "googleapi: Error 403: Quota 'N2_CPUS' exceeded.  Limit: 24.0 in region a", variant: 'quota' },
    {
      line: 'w-a: failed to create scope for machine: Cannot complete login due to an incorrect user name or password.',
      variant: 'credentials',
    },
    { line: 'error launching instance: error getting subnet IDs: no subnet IDs were found', variant: 'invalid' },
    { line: "Can't find created instance.", variant: 'removed' },
    {
      line: 'FailedScaleUp: Node scale up in zones a associated with this pod failed: GCE out of resources.',
      variant: 'capacity',
    },
  ],
});

export const createFailed = defineDiagnosis({
  id: 'machine/create-failed',
  summary: 'The cloud or hypervisor did not create an instance: quota, capacity, credentials or a bad provider spec.',
  component: 'Machine API / cloud provider',
  fix: "Mend what the provider's error names, then delete the failed Machines so that they are made again.",
  details:
    'No instance exists, unlike a Machine that is Provisioned. "requeue in 20s" only means that the instance is starting, ' +
    'and one failure before Running is harmless. Failed after Running means that the instance was removed outside the cluster.',
  signals: [refusal],
  canBeRoot: true,
  onset: 'standing',
  breaks: [ofCluster('joins')],
  find(cluster) {
    const stuck = cluster.all('Machine').filter((machine) => lacksInstance(machine, cluster));
    const refusals = cluster.observations(refusal);
    const telling = refusals.some(({ fields }) => fields.variant)
      ? refusals.filter(({ fields }) => fields.variant)
      : refusals;
    const found = [...groupBy(telling, ({ fields }) => fields.variant).values()].map((alike) =>
      describeRefusals(alike, stuck, cluster),
    );
    const overdue = stuck.filter(
      (machine) => phaseOf(machine) === 'Failed' || (cluster.age(machine.createdAt) ?? 0) > usualJoinMs(machine),
    );
    const [first, ...others] = overdue.filter(phaseOf);
    return first && found.every(({ harmless }) => harmless)
      ? [...found, describeUnexplained([first, ...others], cluster)]
      : found;
  },
});

function lacksInstance(machine: Resource, cluster: Cluster): boolean {
  const phase = phaseOf(machine);
  if (phase) return phase === 'Failed' || (phase === 'Provisioning' && !hasJoined(machine, cluster));
  return (
    !hasJoined(machine, cluster) &&
    !machine.annotation('machine.openshift.io/instance-state') &&
    !machine.string('spec', 'providerID')
  );
}

function describeRefusals(refusals: NonEmpty<Refusal>, stuck: readonly Resource[], cluster: Cluster): Draft {
  const { variant, reason } = refusals[0].fields;
  const named = distinct(
    refusals.map(({ fields, source }) => (source.about?.kind === 'Machine' ? source.about.name : fields.machine)),
  );
  const affected = stuck.filter(({ name }) => named.length === 0 || named.includes(name));
  const names = affected.length > 0 ? affected.map(({ name }) => name) : named;
  const isOver =
    affected.length === 0 &&
    (cluster.hasList('machines') || (named.length > 0 && named.every((name) => cluster.get(entity('Machine', name)))));
  const what = names.length > 1 ? plural(names.length, 'machine') : `machine ${names[0]}`;
  return {
    title: `${names.length > 0 ? `No instance for ${what}` : 'An instance cannot be created'}${variant ? `: ${VARIANTS[variant].meaning}` : ''}`,
    explanation: `The error is: ${shorten(reason, 300)}`,
    confidence: variant ? 'high' : 'medium',
    variant,
    basis: refusals,
    start: earliest(affected.filter(() => variant !== 'removed').map(({ createdAt }) => createdAt)),
    entities: names.map((name) => entity('Machine', name, cluster.get(entity('Machine', name))?.namespace)),
    ...(affected.length > 0 && { status: 'active' }),
    ...(isOver &&
      refusals.every(({ status }) => status !== 'active') && {
        status: 'recovered',
        harmless: { why: 'No Machine lacks an instance now.' },
      }),
    fix: variant && VARIANTS[variant].fix,
    next: isPlainKubernetes(cluster) ? [AUTOSCALER_EVENTS] : nextSteps(names[0]),
  };
}

function describeUnexplained(machines: NonEmpty<Resource>, cluster: Cluster): Draft {
  const [first] = machines;
  const error = first.string('status', 'errorMessage');
  return {
    title: `No instance for ${listOf(
      machines.map(({ name }) => name),
      2,
    )}`,
    explanation: error
      ? `The error is: ${shorten(error, 300)}`
      : `Its phase is ${phaseOf(first)}; the provider's answer is not in the input.`,
    confidence: error ? 'high' : 'low',
    canBeRoot: error !== undefined || phaseOf(first) === 'Failed',
    status: 'active',
    start: first.createdAt,
    chosen: first.source.chosen,
    entities: machines,
    evidence: machines.map((machine) =>
      machine.cite('status', machine.string('status', 'errorMessage') ? 'errorMessage' : 'phase'),
    ),
    missing:
      error || cluster.logs.some(({ source }) => source.container === 'machine-controller')
        ? []
        : ["the machine controller's log"],
    next: nextSteps(first.name),
  };
}

const AUTOSCALER_EVENTS = {
  command: 'kubectl get events -A --field-selector type=Warning',
  why: "shows each failed scale-up with the provider's answer",
};

function nextSteps(machine: string | undefined): Draft['next'] {
  return [
    {
      command: `${MACHINE_API} describe machine ${word(machine, 'NAME')}`,
      why: "shows its provider spec and the provider's answer",
    },
    { command: `${MACHINE_API} logs deploy/machine-api-controllers -c machine-controller`, why: 'shows every try' },
  ];
}
