// What OpenShift itself says against an update. Only overrides stop one within a minor version.
import { lookUp } from '../../graph/state.ts';
import { Part } from '../../kube/workload.ts';
import { entity } from '../../model/entity.ts';
import { objectAt } from '../../model/json.ts';
import type { Condition, Resource } from '../../model/resource.ts';
import { plural, shellWord } from '../../model/words.ts';
import type { PreflightCheck } from '../check.ts';

const isOfAck = ({ reason }: Condition): boolean => reason === 'AdminAckRequired';

/** With several reasons it has a condition for each, besides their summary. */
function objectionsOf(clusterVersion: Resource | undefined): Condition[] {
  const all = (clusterVersion?.conditions ?? []).filter(
    ({ type, status }) => type.startsWith('Upgradeable') && status === 'False',
  );
  return all.length > 1 ? all.filter(({ type }) => type !== 'Upgradeable') : all;
}

export const upgradeable: PreflightCheck = {
  id: 'upgradeable',
  summary: 'Neither the cluster nor an operator reports Upgradeable=False.',
  isOfOpenShift: true,
  run({ cluster, isPatch }, sheet) {
    const [clusterVersion] = cluster.all('ClusterVersion');
    const operators = sheet.all('ClusterOperator');
    if (
      !clusterVersion ||
      [clusterVersion, ...operators].some((each) => each.partial && !each.condition('Upgradeable'))
    )
      sheet.lacks('the Upgradeable conditions', 'oc get clusterversions,clusteroperators -o yaml');
    const add = (holder: Resource, condition: Condition, who: string): void =>
      sheet.add(isPatch ? 'note' : 'blocker', holder, {
        title: `${who} reports Upgradeable=False${condition.reason && `: ${condition.reason}`}`,
        explanation: `${isPatch ? 'That stops only an update to the next minor version.' : 'The update will be refused.'} It says: ${condition.message}`,
        evidence: [condition.cite()],
        remedy: 'Do what its message asks.',
        command: `oc describe ${holder.kind.toLowerCase()} ${shellWord(holder.name)}`,
      });
    const objecting = operators.filter((each) => each.condition('Upgradeable')?.status === 'False');
    for (const operator of objecting) add(operator, operator.condition('Upgradeable')!, `Operator ${operator.name}`);
    const override =
      clusterVersion &&
      new Part(clusterVersion, ['spec']).parts('overrides').find((each) => each.at('unmanaged') === true);
    if (override) {
      sheet.add('blocker', override.holder, {
        title: `An override takes ${override.string('kind')} ${override.string('name')} from the cluster version operator`,
        explanation: 'Every update is refused while there is one.',
        evidence: [override.cite('unmanaged')],
        remedy: 'Remove the overrides.',
        command: `oc patch clusterversion version --type=json -p '[{"op":"remove","path":"/spec/overrides"}]'`,
      });
    }
    const isRepeat = ({ reason, message }: Condition): boolean =>
      (objecting.length > 0 && /^(?:Cluster operator|Multiple cluster operators) /.test(message)) ||
      (override !== undefined && reason === 'ClusterVersionOverridesSet');
    for (const condition of objectionsOf(clusterVersion).filter((each) => !isOfAck(each) && !isRepeat(each)))
      add(clusterVersion!, condition, 'The cluster');
    return plural(operators.length, 'operator');
  },
};

export const adminAcks: PreflightCheck = {
  id: 'admin-acks',
  summary: 'An administrator has acknowledged every gate of this version.',
  isOfOpenShift: true,
  run({ cluster, from, isPatch }, sheet) {
    if (isPatch) return 'none is needed within a minor version';
    const [clusterVersion] = cluster.all('ClusterVersion');
    const gates = lookUp(entity('ConfigMap', 'admin-gates', 'openshift-config-managed'), cluster);
    const acks = lookUp(entity('ConfigMap', 'admin-acks', 'openshift-config'), cluster);
    const isShown = (known: typeof gates): boolean =>
      known.is === 'absent' || (known.is === 'present' && !known.value.partial);
    const isReadable = from !== undefined && isShown(gates) && isShown(acks);
    const own = isReadable && gates.is === 'present' ? gates.value : undefined;
    const applying = Object.keys(objectAt(own?.value, 'data')).filter((key) =>
      key.startsWith(`ack-${from?.major}.${from?.minor}-`),
    );
    const open = applying.filter((key) => acks.is !== 'present' || acks.value.string('data', key) !== 'true');
    const remedy = 'Do what it describes, then acknowledge it.';
    for (const key of open) {
      sheet.add('blocker', own!, {
        title: `Gate ${key} is not acknowledged`,
        explanation: `The update will be refused. It says: ${own!.string('data', key)}`,
        evidence: [own!.cite('data', key)],
        remedy,
        command: `oc -n openshift-config patch configmap admin-acks --type=merge -p ${shellWord(JSON.stringify({ data: { [key]: 'true' } }))}`,
      });
    }
    const collect = 'oc -n openshift-config-managed get configmap admin-gates -o yaml';
    const demand = objectionsOf(clusterVersion).find(isOfAck);
    if (demand && open.length === 0) {
      sheet.add('blocker', clusterVersion!, {
        title: "The cluster asks for an administrator's acknowledgement",
        explanation: `The update will be refused. It says: ${demand.message}`,
        evidence: [demand.cite()],
        remedy,
        command: collect,
      });
    }
    if (isReadable) return plural(applying.length, 'gate');
    // The version operator checks the gates itself, and would have said so.
    if (clusterVersion && !clusterVersion.partial && !clusterVersion.manifest)
      return "the cluster version's conditions";
    sheet.lacks('the gates and their acknowledgements', 'oc get clusterversions -o yaml');
    return '';
  },
};
