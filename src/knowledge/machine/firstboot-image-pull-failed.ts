import type { Cluster } from '../../model/cluster.ts';
import type { NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { elapsed, formatDuration, hours } from '../../model/time.ts';
import { plural } from '../../model/words.ts';
import { overSsh, word } from '../shared/commands.ts';
import { countOf, durationOf, perNode } from '../shared/episodes.ts';
import { nodeObject } from '../shared/nodes/state.ts';
import { stepsByNode } from '../shared/nodes/steps.ts';
import { PULL_VARIANTS, pullError, type PullError } from '../shared/pull-errors.ts';
import { unlessFixed } from '../shared/versions.ts';
import { comesAfter, firstBootPulls, firstBootUnit } from './first-boot.ts';
import { KEEPS_FROM_JOINING, whoIs } from './hosts.ts';

const AZURE_BUG = {
  title: 'Azure intermittently failing to bring up matching number of nodes for number of machines',
  url: 'https://bugzilla.redhat.com/show_bug.cgi?id=2021971',
};

export const firstbootImagePullFailed = defineDiagnosis({
  id: 'machine/firstboot-image-pull-failed',
  summary:
    'A new host cannot pull the machine-config or OS image on its first boot, so it never pivots or starts a kubelet.',
  component: 'Machine Config Operator',
  fix: 'Give the host a working path and credentials to the registry, then reboot it or replace the Machine.',
  details:
    'No reboot, br-ex, kubelet or CSR follows, and their absence is no second fault. The cluster network is not running ' +
    'yet, so its MTU cannot matter; nor is a dial timeout an MTU fault, since a SYN is small. Retries that end in ' +
    '"Completing firstboot provisioning" are harmless.',
  signals: [pullError, firstBootUnit],
  canBeRoot: true,
  onset: 'standing',
  breaks: KEEPS_FROM_JOINING,
  find(cluster) {
    const failedUnits = cluster.observations(firstBootUnit).filter(({ fields }) => fields.form.endsWith('failed'));
    return perNode<Observation>([...firstBootPulls(cluster), ...failedUnits], hours(24)).map((failures) =>
      describeFailures(failures, cluster),
    );
  },
});

function describeFailures(failures: NonEmpty<Observation>, cluster: Cluster): Draft {
  const [{ node }] = failures;
  const { name, isWaiting, ...scope } = whoIs(node, cluster);
  const pulls = failures.filter((each): each is Observation<PullError> => each.signal === pullError.id);
  const { variant, registry } = (pulls.findLast(({ fields }) => fields.variant) ?? pulls[0])?.fields ?? {};
  const isDialTimeout = pulls.some(({ first }) => /dial tcp \S+ i\/o timeout/.test(first.message));
  const isOver = gotThrough(failures, cluster);
  const isPull = pulls.length > 0 || failures.some(({ fields }) => fields.form === 'pull-failed');
  return {
    ...scope,
    title: `${name ?? 'A new host'} ${isPull ? `${isOver ? 'at first could not' : 'cannot'} pull its image` : 'failed'} on first boot`,
    explanation: explain(pulls, isDialTimeout),
    confidence: 'low',
    ...(isPull && { confidence: pulls.length > 0 ? 'high' : 'medium' }),
    variant,
    ...(isOver
      ? { status: 'recovered', harmless: { why: 'A later try succeeded, and the host went on.' } }
      : isWaiting && { status: 'active' }),
    basis: [...pulls, ...failures.filter(({ signal }) => signal !== pullError.id)],
    fix: variant && `${PULL_VARIANTS[variant].fix} Then reboot the host or replace the Machine.`,
    knownBugs: isDialTimeout ? unlessFixed(cluster, AZURE_BUG) : [],
    next: [
      {
        command: overSsh(cluster, node, `curl -v --max-time 20 https://${word(registry, 'REGISTRY')}/v2/`),
        why: 'shows whether the host reaches the registry; 401 means that it does',
      },
      {
        command: overSsh(
          cluster,
          node,
          'journalctl -u machine-config-daemon-pull -u machine-config-daemon-firstboot --no-pager',
        ),
        why: 'shows every try',
      },
    ],
  };
}

function explain(pulls: Observation<PullError>[], isDialTimeout: boolean): string {
  const stuck = 'Until that succeeds it does not pivot, reboot or start a kubelet.';
  if (pulls.length === 0) return `Its first-boot unit failed; the line that says why is not in the input. ${stuck}`;
  const { variant, registry } = (pulls.findLast(({ fields }) => fields.variant) ?? pulls[0]!).fields;
  const lasted = durationOf(pulls);
  const tries = `${plural(countOf(pulls), 'pull')} from ${registry ?? 'the registry'} failed${lasted ? ` over ${formatDuration(lasted)}` : ''}`;
  const notMtu = isDialTimeout
    ? " No TCP connection was made, so this is the host's route or a firewall, not the MTU."
    : '';
  return `${tries}${variant ? `: ${PULL_VARIANTS[variant].meaning}` : ''}. ${stuck}${notMtu}`;
}

function gotThrough(failures: NonEmpty<Observation>, cluster: Cluster): boolean {
  const [{ node }] = failures;
  const pivots = (stepsByNode(cluster).get(node) ?? []).filter(({ kind }) => kind === 'first-boot');
  const pulled = cluster
    .observations(firstBootUnit)
    .filter((each) => each.fields.form === 'pulled' && each.node === node);
  return (
    nodeObject(node, cluster) !== undefined ||
    pivots.some((pivot) => failures.every(({ end }) => (elapsed(end, pivot.start) ?? 0) >= 0)) ||
    pulled.some((success) => failures.every((failure) => comesAfter(success, failure)))
  );
}
