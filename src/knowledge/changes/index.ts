import type { Cluster } from '../../model/cluster.ts';
import type { Subsystem } from '../../model/diagnosis.ts';
import type { ApiClient } from '../../model/report.ts';
import { rankClients } from '../shared/api-load.ts';
import { auditedChanges } from './audited.ts';
import { EDITED_RESOURCES, edits } from './edits.ts';
import { renderedConfigChanges } from './rendered-configs.ts';

/** Who changed what. Revisions, reboots and updates come from their own subsystems. */
export const changes: Subsystem = {
  diagnoses: [],
  readsManagers: EDITED_RESOURCES,
  changes: (cluster) => [...edits(cluster), ...renderedConfigChanges(cluster), ...auditedChanges(cluster)],
  summary: (cluster) => ({ apiClients: busiestClients(cluster) }),
};

const MOST_CLIENTS = 5;

function busiestClients(cluster: Cluster): ApiClient[] | undefined {
  const ranked = rankClients(cluster, () => true).slice(0, MOST_CLIENTS);
  return ranked.length > 0 ? ranked.map(({ client }) => client) : undefined;
}
