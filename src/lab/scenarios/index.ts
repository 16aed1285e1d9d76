import { UsageError } from '../../model/errors.ts';
import { nearest } from '../../model/words.ts';
import { CLUSTER_SCENARIOS } from '../kubernetes/scenarios.ts';
import type { AnyScenario, Scenario } from '../scenario.ts';
import { etcdPartition, etcdQuorumLost, etcdQuota, etcdRollingRestart, etcdSlowDisk } from './etcd.ts';
import { ovnPortBinding, ovnServiceFlows, ovsdbDnsLate, ovsdbNoQuorum } from './ovn.ts';
import { pullBlackhole, pullMtu } from './pull.ts';

export const DAEMON_SCENARIOS: Scenario[] = [
  ovsdbDnsLate,
  ovsdbNoQuorum,
  ovnPortBinding,
  ovnServiceFlows,
  etcdRollingRestart,
  etcdSlowDisk,
  etcdPartition,
  etcdQuorumLost,
  etcdQuota,
  pullBlackhole,
  pullMtu,
];

export const SCENARIOS: AnyScenario[] = [...DAEMON_SCENARIOS, ...CLUSTER_SCENARIOS];

export function findScenario(name: string): AnyScenario {
  const scenario = SCENARIOS.find((each) => each.name === name);
  if (scenario) return scenario;
  const [guess] = nearest(
    name,
    SCENARIOS.map((each) => each.name),
  );
  const hint = guess ? `Did you mean ${guess}? ` : '';
  throw new UsageError(`there is no scenario "${name}". ${hint}\`faultline lab list\` shows them all.`);
}
