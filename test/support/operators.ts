import { aCluster, at, type condition, type TestCluster } from './cluster.ts';

export const ONE_REPLICA = 'APIServerDeploymentDegraded: 1 of 3 requested instances are unavailable';

/** The events of an operator that went Degraded at `from`, and recovered at `to` if that is given. */
export function degradedPeriod(
  cluster: TestCluster,
  operator: string,
  from: string,
  to?: string,
  message = ONE_REPLICA,
) {
  const tell = (when: string, change: string) =>
    cluster.event(
      `Deployment/openshift-${operator}-operator/operator`,
      when,
      'OperatorStatusChanged',
      `Status for clusteroperator/${operator} changed: ${change}`,
    );
  tell(from, `Degraded changed from False to True ("${message}")`);
  if (to) tell(to, 'Degraded changed from True to False ("")');
  return cluster;
}

/** The events of a drain and reboot by the machine-config daemon. */
export function plannedReboot(cluster: TestCluster, node: string, from: string, to: string) {
  const about = `Node/${node}`;
  return cluster
    .event(about, from, 'Cordon', 'Cordoned node to apply update')
    .event(about, from, 'Drain', 'Draining node to update config.')
    .event(about, from, 'NodeNotSchedulable', `Node ${node} status is now: NodeNotSchedulable`)
    .event(about, from, 'Reboot', 'Node will reboot into config rendered-master-2')
    .event(about, to, 'Rebooted', `Node ${node} has been rebooted, boot id: 4f1d`)
    .event(about, to, 'NodeReady', `Node ${node} status is now: NodeReady`)
    .event(about, to, 'Uncordon', 'Update completed for config rendered-master-2 and node has been uncordoned')
    .event(about, to, 'NodeSchedulable', `Node ${node} status is now: NodeSchedulable`);
}

/** A JUnit file. A case's value is its failure text, or null if it passed; a name may be given twice. */
export function junit(...cases: [name: string, failure: string | null][]) {
  const escape = (text: string) => text.replace(/[&<"\n]/g, (character) => `&#${character.charCodeAt(0)};`);
  const element = ([name, failure]: (typeof cases)[number]) =>
    `<testcase name="${escape(name)}">${failure === null ? '' : `<failure>${escape(failure)}</failure>`}</testcase>`;
  return `<testsuite name="suite">\n${cases.map(element).join('\n')}\n</testsuite>\n`;
}

/** A cluster that was installed long ago and began an update to 4.16.5 at `since`. */
export function updating(since: string, ...conditions: ReturnType<typeof condition>[]) {
  const history = [
    { state: 'Partial', version: '4.16.5', startedTime: at(since), completionTime: null },
    {
      state: 'Completed',
      version: '4.16.3',
      startedTime: '2025-01-01T00:00:00Z',
      completionTime: '2025-01-01T00:40:00Z',
    },
  ];
  return aCluster().object({
    apiVersion: 'config.openshift.io/v1',
    kind: 'ClusterVersion',
    metadata: { name: 'version' },
    status: { history, conditions },
  });
}
