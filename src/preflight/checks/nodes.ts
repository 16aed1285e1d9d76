import { client } from '../../knowledge/shared/commands.ts';
import { isCordoned } from '../../knowledge/shared/nodes/state.ts';
import { isDown } from '../../kube/node.ts';
import { groupBy } from '../../model/collections.ts';
import type { Resource } from '../../model/resource.ts';
import { listOf, plural, shellWord } from '../../model/words.ts';
import type { PreflightCheck } from '../check.ts';
import { kubeletVersion, parseVersion, type PreflightPlan, type Version } from '../plan.ts';

const MOST_CITED = 3;

function named(nodes: readonly Resource[]): string {
  return `${listOf(nodes.map(({ name }) => name))} ${nodes.length > 1 ? 'are' : 'is'}`;
}

export const nodes: PreflightCheck = {
  id: 'nodes',
  summary: 'Every node is ready, schedulable and under no pressure.',
  isOfDrains: true,
  run({ cluster, distribution, drain }, sheet) {
    const all = sheet.all('Node').filter(({ name }) => name !== drain);
    if (all.some((node) => !node.condition('Ready')))
      sheet.lacks("the nodes' conditions", `${client(cluster)} get nodes -o yaml`);
    const down = all.filter(isDown);
    if (down[0]) {
      sheet.add(drain ? 'warning' : 'blocker', down, {
        title: `${named(down)} not ready`,
        explanation: drain
          ? 'The cluster is short of capacity already.'
          : 'Such a node cannot be drained or updated, and counts as one that is out already.',
        evidence: down.slice(0, MOST_CITED).map((node) => node.condition('Ready')!.cite()),
        remedy: 'Bring it back, or remove it from the cluster.',
        command: `faultline why ${shellWord(`node/${down[0].name}`)} --live`,
      });
    }
    const cordoned = all.filter((node) => isCordoned(node) && !isDown(node));
    if (cordoned[0]) {
      sheet.add('warning', cordoned, {
        title: `${named(cordoned)} cordoned`,
        explanation: `Such a node takes no evicted pods${distribution === 'OpenShift' && !drain ? ", and counts against its pool's maxUnavailable, which can keep the pool from updating" : ''}.`,
        evidence: cordoned.slice(0, MOST_CITED).map((node) => node.cite('spec', 'unschedulable')),
        remedy: 'Uncordon it when the work on it is done.',
        command: `${client(cluster)} uncordon ${shellWord(cordoned[0].name)}`,
      });
    }
    const pressures = all.flatMap((node) =>
      node.conditions
        .filter(({ type, status }) => type.endsWith('Pressure') && status === 'True')
        .map((condition) => ({ node, condition })),
    );
    for (const [type, group] of groupBy(pressures, ({ condition }) => condition.type)) {
      const pressed = group.map(({ node }) => node);
      sheet.add('warning', pressed, {
        title: `${named(pressed)} under ${type}`,
        explanation: 'It evicts pods, and turns new ones away.',
        evidence: group.slice(0, MOST_CITED).map(({ condition }) => condition.cite()),
        remedy: 'Free what it is short of.',
        command: `${client(cluster)} describe node ${shellWord(pressed[0]!.name)}`,
      });
    }
    return plural(all.length, drain ? 'other node' : 'node');
  },
};

/** How many minor versions a kubelet may be behind the API server of `server`. */
function allowedSkew({ distribution }: PreflightPlan, server: Version, kubelet: Version): number {
  // OpenShift allows two only at its even versions, for updates between those.
  if (distribution === 'OpenShift') return server.kubernetes % 2 === 1 ? 2 : 1;
  return kubelet.minor < 25 ? 2 : 3;
}

export const versionSkew: PreflightCheck = {
  id: 'version-skew',
  summary: 'Every kubelet will still be supported by the API server of the next version.',
  run(plan, sheet) {
    const { cluster, from, isPatch } = plan;
    const all = sheet.all('Node');
    const collect = `${client(cluster)} get nodes -o yaml`;
    if (!from || !all.every(kubeletVersion)) sheet.lacks('the versions of the API server and the kubelets', collect);
    if (!from) return '';
    const server = parseVersion(`1.${from.kubernetes + (isPatch ? 0 : 1)}`)!;
    const byMinor = groupBy(all.filter(kubeletVersion), (node) => kubeletVersion(node)!.minor);
    for (const [minor, group] of byMinor) {
      const evidence = [group[0].cite('status', 'nodeInfo', 'kubeletVersion'), from.cite()];
      const allowed = allowedSkew(plan, server, kubeletVersion(group[0])!);
      if (server.minor - minor > allowed) {
        sheet.add('blocker', group, {
          title: `${named(group)} on kubelet 1.${minor}, too old for an API server of ${server.text}`,
          explanation: `A kubelet may be ${plural(allowed, 'minor version')} behind it.`,
          evidence,
          remedy: 'Update those nodes first; on OpenShift, by unpausing their pool.',
        });
      } else if (minor > from.kubernetes && plan.distribution !== 'OpenShift') {
        sheet.add('warning', group, {
          title: `${named(group)} on kubelet 1.${minor}, newer than the API server`,
          explanation: 'That is not supported.',
          evidence,
          remedy: 'Update the control plane before any more nodes.',
        });
      }
    }
    return `kubelets ${listOf([...byMinor.keys()].map((minor) => `1.${minor}`))} against ${server.text}`;
  },
};
