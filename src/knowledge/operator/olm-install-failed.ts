import type { Cluster } from '../../model/cluster.ts';
import { groupBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import type { NextStep } from '../../model/report.ts';
import { defineSignal, type Groups } from '../../model/signal.ts';
import { earliest, hours, minutes } from '../../model/time.ts';
import { shorten } from '../../model/words.ts';
import { inNamespace } from '../shared/commands.ts';
import { durationOf, incidents } from '../shared/episodes.ts';
import { ofIts, ofThese } from '../shared/needs.ts';
import { hasVariant } from '../shared/predicates.ts';
import { olmFailures, type OlmFailure } from './olm-failures.ts';

const olmError = defineSignal({
  id: 'operator/olm-error',
  from: [
    'operator-framework/operator-lifecycle-manager pkg/controller/registry/resolver/solver/solve.go',
    'operator-framework/operator-lifecycle-manager pkg/lib/scoped/querier.go',
    'operator-framework/operator-lifecycle-manager pkg/controller/operators/catalog/operator.go',
    'operator-framework/operator-lifecycle-manager pkg/controller/registry/resolver/cache/cache.go',
    'operator-framework/api pkg/operators/v1alpha1/clusterserviceversion.go',
    'unconfirmed: failed to populate resolver cache',
  ],
  anchors: [
    'constraints not satisfiable',
    'no operator group found',
    'more than one operator group',
    'multiple operatorgroups',
    'namespace with no operatorgroups',
    'InstallModeType not supported',
    'bundle unpacking failed',
    'error using catalog',
    'failed to populate resolver cache',
  ],
  patterns: [
    /(?<error>constraints not satisfiable|no operator group found|more than one operator group|csv (?:created )?in namespace with (?:multiple|no) operatorgroups|\w+ InstallModeType not supported|[Bb]undle unpacking failed|error using catalog|failed to populate resolver cache)[^"]{0,200}/,
  ],
  samples: [
    {
      line: 'ResolutionFailed: constraints not satisfiable: no operators found in package a in the catalog referenced by subscription a',
    },
    { line: 'InstallCheckFailed: no operator group found that is managing this namespace' },
    { line: 'InstallCheckFailed: more than one operator group(s) are managing this namespace count=2' },
    {
      line: "TooManyOperatorGroups: csv created in namespace with multiple operatorgroups, can't pick one automatically",
    },
    { line: 'NoOperatorGroup: csv in namespace with no operatorgroups' },
    {
      line: 'UnsupportedOperatorGroup: OwnNamespace InstallModeType not supported, cannot configure to watch own namespace',
    },
    {
      line: 'bundle unpacking failed. Reason: DeadlineExceeded, and Message: Job was active longer than specified deadline',
    },
    { line: 'error using catalog a (in namespace b): failed to list bundles: rpc error: code = Unavailable' },
    { line: 'failed to populate resolver cache from source a/b: failed to list bundles' },
    { line: 'Bundle unpacking failed - DeadlineExceeded: Job was active longer than specified deadline' },
    { line: 'error using catalogsource b/a: failed to list bundles' },
  ],
});

const VARIANTS: [pattern: RegExp, variant: string, fix: string][] = [
  [
    /operator ?group|InstallModeType/i,
    'operator-group',
    "Keep exactly one OperatorGroup in the namespace, with targets that the operator's install modes support.",
  ],
  [
    /constraints not satisfiable|no operators found/,
    'resolution',
    "Check the Subscription's package, channel and catalog, and delete a ClusterServiceVersion that no Subscription owns.",
  ],
  [
    /unpack|longer than specified deadline/i,
    'unpack',
    'Make the bundle image pullable, then delete the unpack Job and its ConfigMap so that OLM tries again.',
  ],
  [
    /catalog|resolver cache/i,
    'catalog',
    'Repair or remove the CatalogSource; one broken catalog blocks every Subscription that can see it.',
  ],
  [
    /^/,
    'install',
    "Correct what the error names, often in the operator's own bundle, then delete the failed InstallPlan and subscribe again.",
  ],
];

const CATALOGUES = ['openshift-marketplace', 'olm'].map((name) => entity('Namespace', name));

export const olmInstallFailed = defineDiagnosis({
  id: 'operator/olm-install-failed',
  summary: 'OLM cannot resolve, unpack or install an add-on operator.',
  component: 'Add-on operator',
  fix: 'Correct the Subscription, OperatorGroup or catalog that the error names.',
  details:
    'The platform is not affected. A plan that waits for approval, and a ClusterServiceVersion in its first 10 minutes, ' +
    'are no fault. A catalog pod that cannot run is the deeper cause.',
  signals: [olmError],
  canBeRoot: true,
  breaks: [ofIts('ClusterServiceVersion', 'serves')],
  lacks: [
    ofIts('Deployment', 'serves'),
    ofIts('Pod', 'serves'),
    ofThese('Namespace', 'serves', () => CATALOGUES, {
      leadMs: hours(1),
      when: hasVariant('catalog', 'unpack', 'resolution'),
    }),
  ],
  find(cluster) {
    const byPackage = [
      ...groupBy(olmFailures(cluster), (each) => `${each.resource.namespace}/${each.package}`).values(),
    ];
    const fromObjects = byPackage.filter((failures) => failures.some(({ waiting }) => !waiting));
    // The objects say the same as the events and logs, and more.
    const messages = fromObjects.length > 0 ? [] : cluster.observations(olmError);
    return [
      ...fromObjects.map((failures) => describeObjects(failures, cluster)),
      ...incidents(messages, ({ subject }) => subject?.namespace).map((errors) => describeMessages(errors, cluster)),
    ];
  },
});

function describeObjects(failures: NonEmpty<OlmFailure>, cluster: Cluster): Draft {
  const [nearest] = failures.sort((a, b) => a.depth - b.depth);
  const { kind, namespace, source } = nearest.resource;
  const isPlatform = nearest.package === 'packageserver';
  return {
    ...variantOf(nearest.message),
    title: `OLM cannot install the ${isPlatform ? '' : 'add-on '}operator ${nearest.package}${namespace ? ` in ${namespace}` : ''}`,
    explanation: `Its ${kind} says: ${shorten(nearest.message, 330).replace(/\.$/, '')}.${isPlatform ? '' : " This is an add-on's fault, not the platform's."}`,
    confidence: nearest.resource.partial && nearest.depth === 2 ? 'medium' : 'high',
    component: isPlatform ? 'OLM' : `Add-on operator / ${nearest.package}`,
    start: earliest(failures.map(({ start }) => start)),
    status: 'active',
    chosen: source.chosen,
    entities: failures.map(({ resource }) => resource),
    related: [namespace ? entity('Namespace', namespace) : undefined],
    messages: failures.map(({ message }) => message),
    evidence: failures.flatMap(({ evidence }) => evidence),
    next: steps(namespace, cluster),
  };
}

function describeMessages(errors: NonEmpty<Observation<Groups>>, cluster: Cluster): Draft {
  const [{ first, source }] = errors;
  const namespace = source.about?.kind === 'Namespace' ? source.about.name : source.about?.namespace;
  const objectsAreWell = !source.chosen && cluster.all('ClusterServiceVersion').length > 0;
  const passed = objectsAreWell || (!source.chosen && (durationOf(errors) ?? 0) < minutes(5));
  return {
    ...variantOf(first.matched),
    title: `OLM cannot install an add-on operator${namespace ? ` in ${namespace}` : ''}`,
    explanation: `OLM says: ${shorten(first.matched, 300)}`,
    confidence: 'medium',
    basis: errors,
    harmless: passed ? { why: 'OLM retries, and none of its objects reports a failure now.' } : undefined,
    next: steps(namespace, cluster),
  };
}

function variantOf(message: string): Pick<Draft, 'variant' | 'fix'> {
  const [, variant, fix] = VARIANTS.find(([pattern]) => pattern.test(message))!;
  return { variant, fix };
}

function steps(namespace: string | undefined, cluster: Cluster): NextStep[] {
  return [
    {
      command: `${inNamespace(cluster, namespace)} get sub,installplan,csv,operatorgroup -o yaml`,
      why: 'shows each step of the installation and its error',
    },
    {
      command: `${inNamespace(cluster, 'openshift-marketplace')} get catalogsource,pods`,
      why: 'shows whether the catalogs are being served',
    },
  ];
}
