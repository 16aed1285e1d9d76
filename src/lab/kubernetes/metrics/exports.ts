// The files in which people hand metrics over.
import { groupBy } from '../../../model/collections.ts';
import { SCRAPE_SECONDS, type ClusterPrometheus, type PrometheusSeries } from './prometheus.ts';

const RATE_SECONDS = 3 * SCRAPE_SECONDS;

/** Every sample that was scraped, whether the analyser reads its metric or not. */
export async function openMetrics(prometheus: ClusterPrometheus): Promise<string> {
  const all = await prometheus.samples('{__name__=~".+"}', Math.ceil(Date.now() / 1000 - prometheus.since));
  const families = groupBy(all, ({ metric }) => (metric.__name__ ?? '').replace(/_(?:total|bucket|sum|count)$/, ''));
  const lines = [...families].flatMap(([family, series]) => [
    `# TYPE ${family} ${typeOf(series)}`,
    ...series.flatMap(({ metric: { __name__: name, ...labels }, values }) => {
      const pairs = Object.entries(labels).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
      return values.map(([time, value]) => `${name}{${pairs.join(',')}} ${value} ${time}`);
    }),
  ]);
  return `${lines.join('\n')}\n# EOF\n`;
}

function typeOf(family: PrometheusSeries[]): string {
  const has = (suffix: string): boolean => family.some(({ metric }) => metric.__name__?.endsWith(suffix));
  if (has('_bucket')) return 'histogram';
  return has('_total') ? 'counter' : 'unknown';
}

/** Each panel's legend, with labels in braces, and its query. */
function panels(namespace: string): [legend: string, query: string][] {
  const here = `{namespace="${namespace}",container!=""}`;
  const rate = (name: string, by = 'pod'): string => `sum by (${by}) (rate(${name}${here}[${RATE_SECONDS}s]))`;
  const ratio = (of: string, per: string, by?: string): string => `${rate(of, by)} / ${rate(per, by)}`;
  const [served, called] = ['http_server_request_duration_seconds', 'http_client_request_duration_seconds'];
  return [
    ['{pod} CPU usage (cores)', rate('container_cpu_usage_seconds_total')],
    [
      '{pod} CPU throttling (%)',
      `100 * ${ratio('container_cpu_cfs_throttled_periods_total', 'container_cpu_cfs_periods_total')}`,
    ],
    ['{pod} memory (MiB)', `sum by (pod) (container_memory_working_set_bytes${here}) / 2^20`],
    ['{pod} requests per second', rate(`${served}_count`)],
    ['{pod} latency (ms)', `1000 * ${ratio(`${served}_sum`, `${served}_count`)}`],
    [
      '{pod} -> {server_address} latency (ms)',
      `1000 * ${ratio(`${called}_sum`, `${called}_count`, 'pod,server_address')}`,
    ],
    [
      '{node} TCP retransmits (%)',
      `100 * ${ratio('node_netstat_Tcp_RetransSegs', 'node_netstat_Tcp_OutSegs', 'node')}`,
    ],
  ];
}

/** A dashboard of the namespace, with its series joined by time. */
export async function dashboardCsv(prometheus: ClusterPrometheus, namespace: string): Promise<string> {
  const [start, end] = [prometheus.since + RATE_SECONDS, Math.floor(Date.now() / 1000)];
  const columns: { title: string; values: Map<number, string> }[] = [];
  for (const [legend, query] of panels(namespace)) {
    for (const { metric, values } of await prometheus.range(query, start, end)) {
      const title = legend.replace(/\{(\w+)\}/g, (_, label: string) => metric[label] ?? '');
      columns.push({ title, values: new Map(values) });
    }
  }
  const rows = [['"Time"', ...columns.map(({ title }) => `"${title}"`)]];
  for (let time = start; time <= end; time += SCRAPE_SECONDS) {
    const cells = columns.map(({ values }) => Number(values.get(time)));
    const stamp = new Date(time * 1000).toISOString().slice(0, 19).replace('T', ' ');
    rows.push([stamp, ...cells.map((cell) => (Number.isNaN(cell) ? '' : String(Number(cell.toPrecision(4)))))]);
  }
  return rows.map((row) => `${row.join(',')}\n`).join('');
}
