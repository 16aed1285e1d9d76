import { CLUSTER_SCENARIOS } from '../../lab/kubernetes/scenarios.ts';
import { DAEMON_SCENARIOS } from '../../lab/scenarios/index.ts';
import { scenarioLines } from '../../lab/text.ts';
import { printAs } from '../output.ts';

export function listScenarios({ format }: { format: string }): Promise<void> {
  const onCluster = CLUSTER_SCENARIOS.map((scenario) => ({ ...scenario, fault: undefined }));
  return printAs(format, [...DAEMON_SCENARIOS, ...onCluster], () => scenarioLines(DAEMON_SCENARIOS, CLUSTER_SCENARIOS));
}
