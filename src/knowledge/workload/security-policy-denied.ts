import type { Cluster } from '../../model/cluster.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import { UNNAMED } from '../../model/needs.ts';
import type { Observation } from '../../model/observation.ts';
import type { Defect } from '../../model/report.ts';
import { defineSignal, type Groups } from '../../model/signal.ts';
import { listOf, shorten } from '../../model/words.ts';
import { client, describe, inNamespace, word } from '../shared/commands.ts';
import { podsDown } from '../shared/needs.ts';
import { isDirect, isOver, whoOf, type Incident } from '../shared/pods/incidents.ts';
import { CONFIGURING, lasting, latestOf, stallsOf } from '../shared/pods/stalls.ts';
import { rejectionDraft, rejectionsOf } from './rejections.ts';

const denied = defineSignal({
  id: 'workload/policy-denial',
  from: [
    'openshift/apiserver-library-go pkg/securitycontextconstraints/sccadmission/admission.go',
    'kubernetes/pod-security-admission admission/admission.go',
    'kubernetes/kubernetes pkg/kubelet/kuberuntime/security_context_others.go',
    'unconfirmed: the wordings of PodSecurityPolicy',
  ],
  anchors: [
    'any security context constraint',
    'violates PodSecurity',
    'any pod security policy',
    'unable to admit pod',
    'no providers available to validate',
    'container has runAsNonRoot',
    'breaks non-root policy',
  ],
  patterns: [
    /unable to validate against any (?<scc>security context constraint)(?<detail>.{0,3000})/,
    /(?<admission>violates PodSecurity) (?<detail>.{1,600})/,
    /(?<psp>unable to validate against any pod security policy|PodSecurityPolicy: unable to admit pod|no providers available to validate pod request)(?<detail>.{0,600})/,
    /(?<detail>container has runAsNonRoot and image (?:will run as root|has non-numeric user \([^)]*\))|container's runAsUser breaks non-root policy)/,
  ],
  fields: ({ detail, ...policies }) => ({
    policy: Object.keys(policies).find((name) => policies[name]) ?? 'non-root',
    detail,
  }),
  key: ['policy'],
  samples: [
    {
      line: 'pods "cart-" is forbidden: unable to validate against any security context constraint: [provider "anyuid": Forbidden: not usable by user or serviceaccount]',
      policy: 'scc',
    },
    { line: 'pods "cart-1" is forbidden: violates PodSecurity "restricted:latest": privileged', policy: 'admission' },
    { line: 'pods "cart-" is forbidden: unable to validate against any pod security policy: []', policy: 'psp' },
    { line: 'pods "cart-" is forbidden: PodSecurityPolicy: unable to admit pod: []', policy: 'psp' },
    { line: 'Error: container has runAsNonRoot and image will run as root', policy: 'non-root' },
    {
      line: 'container has runAsNonRoot and image has non-numeric user (app), cannot verify user is non-root',
      policy: 'non-root',
    },
  ],
});

const deniedByRule = defineSignal({
  id: 'workload/admission-denial',
  from: [
    'kubernetes/apiserver pkg/admission/plugin/policy/validating/dispatcher.go',
    'kubernetes/apiserver pkg/admission/plugin/webhook/errors/statuserror.go',
    'kubernetes/apiserver pkg/admission/plugin/policy/generic/policy_dispatcher.go',
  ],
  anchors: ['ValidatingAdmissionPolicy ', 'denied the request', 'denied request: '],
  patterns: [
    /(?:ValidatingAdmissionP|\bp)olicy '(?<rule>[^']+)'(?: with binding '[^']+')? denied request: (?<detail>.{1,600})/,
    /admission webhook "(?<rule>[^"]+)" denied the request:?\s*(?<detail>.{0,600})/,
  ],
  key: ['rule'],
  samples: [
    { line: "ValidatingAdmissionPolicy 'owners' with binding 'all' denied request: no owner label", rule: 'owners' },
    { line: 'Error creating: admission webhook "a.test" denied the request: no owner label', rule: 'a.test' },
    {
      line: "pods \"cart-\" is forbidden: policy 'sidecar' with binding 'all' denied request: no such key: labels",
      rule: 'sidecar',
    },
  ],
});

const warned = defineSignal({
  id: 'workload/policy-warning',
  from: ['kubernetes/pod-security-admission admission/admission.go'],
  anchors: ['would violate PodSecurity'],
  patterns: [/would violate PodSecurity "[^"]{1,40}"/],
  onDemand: true,
  samples: [{ line: 'Warning: would violate PodSecurity "restricted:latest": runAsNonRoot != true' }],
});

const POLICIES: Record<string, [variant: string, title: string]> = {
  scc: ['scc', 'No security context constraint admits'],
  admission: ['pod-security', 'Pod Security admission rejects'],
  psp: ['pod-security-policy', 'No PodSecurityPolicy admits'],
  'non-root': ['run-as-non-root', 'runAsNonRoot stops'],
};

export const securityPolicyDenied = defineDiagnosis({
  id: 'workload/security-policy-denied',
  summary: 'A security context constraint, Pod Security admission, an admission policy or runAsNonRoot rejects a pod.',
  component: 'Workload / security',
  fix: "Drop what the policy refuses from the pod's security context, or grant its service account or namespace a policy that allows it.",
  details:
    '"would violate PodSecurity" is only a warning. Providers that are "not usable by user or serviceaccount" are ' +
    'clutter: the field errors say what was refused. It is harmless once the pods have been created.',
  signals: [denied, deniedByRule, warned],
  canBeRoot: true,
  layer: 'request',
  breaks: podsDown('starts'),
  find: (cluster) => [
    ...rejectionsOf(cluster, denied).map((incident) => describeDenial(incident, cluster)),
    // Such rules refuse people and tests all day; only a controller that cannot make its pods is harmed.
    ...stallsOf(cluster, cluster.observations(deniedByRule).filter(isOfCreation), CONFIGURING).map((incident) =>
      describeRule(incident, cluster),
    ),
    ...describeWarnings(cluster),
  ],
});

function isOfCreation(denial: Observation): boolean {
  return (
    isDirect(denial) && /^(?:event|state)$/.test(denial.source.medium) && /FailedCreate\b/.test(denial.last.message)
  );
}

function describeRule(incident: Incident<Groups>, cluster: Cluster): Draft {
  const { rule, detail = '' } = latestOf(incident.seen)?.last.fields ?? {};
  const object = incident.workload ?? entity('Pod', UNNAMED);
  return {
    ...rejectionDraft(incident),
    title: `The admission rule ${rule} rejects ${whoOf(incident)}`,
    explanation: `It says: ${shorten(detail, 240) || 'nothing more'}.${lasting(incident, cluster)}`,
    confidence: 'high',
    variant: 'admission-rule',
    defect: isOver(incident) ? undefined : { type: 'admission-rule', object, expected: `what ${rule} allows` },
    fix: "Make the pod's template meet the rule, or ask the rule's owner for an exception.",
    next: [
      {
        command: `${client(cluster)} get validatingadmissionpolicies,validatingwebhookconfigurations`,
        why: 'lists the rules that are in force',
      },
    ],
  };
}

// Bundles are full of these; only a person who pastes one is asking about it.
function describeWarnings(cluster: Cluster): Draft[] {
  const basis = cluster.layouts.has('loose') ? cluster.observations(warned).filter(({ source }) => source.chosen) : [];
  if (basis.length === 0) return [];
  return [
    {
      title: 'Pod Security admission warns about a pod template',
      explanation: 'The template does not meet the level at which its namespace warns or audits.',
      confidence: 'high',
      variant: 'warning',
      basis,
      harmless: { why: '"Would violate" only warns; the object was accepted.' },
    },
  ];
}

function describeDenial(incident: Incident<Groups>, cluster: Cluster): Draft {
  const { policy = 'non-root', detail = '' } = latestOf(incident.seen)?.last.fields ?? {};
  const [variant, title] = POLICIES[policy]!;
  const fields = [...new Set(detail.match(/[\w.[\]]+(?=: Invalid value)/g))].map((field) =>
    field.replace(/^[[.]+/, ''),
  );
  const unusable = 'Its service account may use no policy that allows it.';
  const said = policy === 'scc' || policy === 'psp' ? unusable : `The reason: ${shorten(detail, 240)}.`;
  const [, level, checks] = /^"([^"]+)": (.*)/.exec(detail) ?? [];
  const violated = checks ? checks.replace(/ \([^)]*\)?/g, '').split(', ') : fields;
  const defect: Defect = {
    type: 'pod-security',
    object: incident.workload ?? entity('Pod', UNNAMED),
    field: fields[0],
    found: shorten(listOf(violated), 160) || undefined,
    expected: level && `what the level ${level} allows`,
  };
  return {
    ...rejectionDraft(incident),
    title: `${title} ${whoOf(incident)}${level ? `: it violates the level ${level}` : ''}`,
    defect: isOver(incident) ? undefined : defect,
    explanation: `${fields.length > 0 ? `It is refused for ${listOf(fields)}.` : said}${lasting(incident, cluster)}`,
    confidence: 'high',
    variant,
    next: [nextStep(policy, incident, cluster)],
  };
}

function nextStep(policy: string, { workload, pods }: Incident, cluster: Cluster): NonNullable<Draft['next']>[number] {
  if (policy === 'admission') {
    return {
      command: `${client(cluster)} get namespace ${word(workload?.namespace, 'NAMESPACE')} --show-labels`,
      why: 'shows the level that is enforced',
    };
  }
  if (policy !== 'scc')
    return {
      command: describe(cluster, pods[0]?.kind ?? workload?.kind ?? 'pod', pods[0] ?? workload),
      why: 'shows its image and service account',
    };
  const object = `${word(workload?.kind.toLowerCase(), 'KIND')} ${word(workload?.name, 'NAME')}`;
  return {
    command: `${inNamespace(cluster, workload?.namespace)} get ${object} -o yaml | oc adm policy scc-subject-review -f -`,
    why: 'shows which constraint would admit it',
  };
}
