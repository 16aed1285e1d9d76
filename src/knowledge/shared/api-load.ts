// Which clients the API server's load comes from, by its audit logs.
import { clientName, type ClientLoad } from '../../model/audit.ts';
import type { Cluster } from '../../model/cluster.ts';
import { compareText, maxBy, sumBy } from '../../model/collections.ts';
import type { ApiClient } from '../../model/report.ts';
import type { Time } from '../../model/time.ts';

/** The clients, busiest first, by their requests in the minutes that `counts` accepts. */
export function rankClients(
  cluster: Cluster,
  counts: (minute: Time) => boolean,
): { client: ApiClient; load: ClientLoad }[] {
  const counted = [...cluster.audit.clients.values()].map((load) => {
    const byMinute = [...load.byMinute].filter(([minute]) => counts(minute)).map(([, count]) => count);
    return { load, requests: sumBy(byMinute, (count) => count), peak: maxBy(byMinute, (count) => count) ?? 0 };
  });
  const total = sumBy(counted, ({ requests }) => requests);
  return counted
    .filter(({ requests }) => requests > 0)
    .map(({ load, requests, peak }) => {
      const [commonest] = [...load.byRequest].sort(([a, ofA], [b, ofB]) => ofB - ofA || compareText(a, b));
      const client = {
        name: clientName(load),
        requests,
        sharePercent: Math.round((requests / total) * 100),
        peakPerMinute: peak,
        mostly: commonest![0],
      };
      return { client, load };
    })
    .sort((a, b) => b.client.requests - a.client.requests || compareText(a.client.name, b.client.name));
}
