import { client } from '../../knowledge/shared/commands.ts';
import { Part } from '../../kube/workload.ts';
import { entity } from '../../model/entity.ts';
import { THE_CLUSTER } from '../../model/needs.ts';
import type { Resource } from '../../model/resource.ts';
import { listOf } from '../../model/words.ts';
import type { CheckSheet, PreflightCheck } from '../check.ts';
import { nextMinor, type Version } from '../plan.ts';

export const version: PreflightCheck = {
  id: 'version',
  summary: 'The target can be reached from the present version, and no update is under way.',
  run({ cluster, distribution, from, to, isPatch }, sheet) {
    if (!from || !to) {
      const what = distribution === 'OpenShift' ? 'clusterversions' : 'nodes';
      sheet.lacks("the cluster's version", `${client(cluster)} get ${what} -o yaml`);
      return '';
    }
    const evidence = [from.cite()];
    if (to.kubernetes < from.kubernetes || (isPatch && (to.patch ?? Infinity) < (from.patch ?? 0))) {
      sheet.add('blocker', THE_CLUSTER, {
        title: `${to.text} is older than ${from.text}`,
        explanation: 'Going back to an earlier version is not supported.',
        evidence,
        remedy: 'Choose a later version.',
      });
    }
    if (to.kubernetes > from.kubernetes + 1) {
      // OpenShift's update service leads through the versions between.
      sheet.add(distribution === 'OpenShift' ? 'warning' : 'blocker', THE_CLUSTER, {
        title: `${to.text} is ${to.kubernetes - from.kubernetes} minor versions away`,
        explanation: 'The control plane cannot skip a minor version, and each one has conditions of its own.',
        evidence,
        remedy: `Go to ${nextMinor(from).text} first, and check again there.`,
      });
    }
    const clusterVersion = cluster.get(entity('ClusterVersion', 'version'));
    if (clusterVersion) {
      checkProgress(clusterVersion, sheet);
      checkRecommendation(clusterVersion, to, sheet);
    }
    return `${from.text} to ${to.text}`;
  },
};

function checkProgress(clusterVersion: Resource, sheet: CheckSheet): void {
  const [failing, progressing] = ['Failing', 'Progressing'].map((type) => clusterVersion.condition(type));
  const raised = [failing, progressing].find((condition) => condition?.status === 'True');
  if (!raised) return;
  sheet.add('blocker', clusterVersion, {
    title: raised === failing ? 'The cluster version operator is failing' : 'An update is under way',
    explanation: `It says: ${raised.message}`,
    evidence: [raised.cite()],
    remedy:
      raised === failing ? 'Mend what it names; `faultline analyze` looks for the cause.' : 'Let it finish first.',
    command: 'oc adm upgrade',
  });
}

function checkRecommendation(clusterVersion: Resource, to: Version, sheet: CheckSheet): void {
  const status = new Part(clusterVersion, ['status']);
  const retrieved = clusterVersion.condition('RetrievedUpdates');
  if (retrieved?.status === 'False') {
    return sheet.add('warning', clusterVersion, {
      title: `The cluster is offered no updates: ${retrieved.reason}`,
      explanation: `So it cannot tell which releases are safe for it. It says: ${retrieved.message}`,
      evidence: [retrieved.cite()],
      remedy: 'Set a channel that holds its version, or look the path up in the update graph.',
      command: `oc adm upgrade channel stable-${to.major}.${to.minor}`,
    });
  }
  const isTarget = (text = ''): boolean =>
    text === to.text || (to.patch === undefined && text.startsWith(`${to.text}.`));
  if (!retrieved || status.parts('availableUpdates').some((each) => isTarget(each.string('version')))) return;
  const conditional = status.parts('conditionalUpdates').find((each) => isTarget(each.string('release', 'version')));
  const verdict = conditional?.parts('conditions').find((each) => each.string('type') === 'Recommended');
  if (conditional && verdict?.string('status') !== 'True') {
    const risks = listOf(conditional.parts('risks').flatMap((risk) => risk.string('name') ?? []));
    return sheet.add('warning', clusterVersion, {
      title: `${conditional.string('release', 'version')} is not recommended for this cluster: ${risks}`,
      explanation: verdict?.string('message') ?? 'It has known risks.',
      evidence: [conditional.cite('release', 'version')],
      remedy: 'Wait for a release without the risk, or read it and accept it.',
      command: 'oc adm upgrade --include-not-recommended',
    });
  }
  if (conditional) return;
  const channel = clusterVersion.string('spec', 'channel');
  sheet.add('warning', clusterVersion, {
    title: `${to.text} is not among the updates that channel ${channel ?? 'of the cluster'} offers`,
    explanation: 'The cluster may need another channel, or a later patch of its own version first.',
    evidence: [clusterVersion.cite('spec', 'channel')],
    remedy: 'See what the channel of the target offers.',
    command: `oc adm upgrade channel ${/^(?:fast|candidate|eus)\b/.exec(channel ?? '')?.[0] ?? 'stable'}-${to.major}.${to.minor}`,
  });
}
