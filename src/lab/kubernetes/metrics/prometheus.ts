// The cluster's Prometheus, and the files in which people hand its metrics over.
import { groupBy } from '../../../model/collections.ts';
import { words } from '../../parts/host.ts';
import type { LooseFields, Manifest } from '../cluster/api.ts';
import type { LabCluster } from '../cluster/cluster.ts';
import { SHARED } from '../cluster/machine.ts';

/** On the control host. */
export const PROMETHEUS_URL = 'http://127.0.0.1:9090';
const SCRAPE_SECONDS = 3;
const DATA = '/var/lib/prometheus';
const KEPT_OF_KUBELETS = 'container_(cpu_usage_seconds_total|cpu_cfs_.*|memory_working_set_bytes|network_.*)';

export interface PrometheusSeries {
  metric: Record<string, string>;
  /** Each is a time in seconds, and a number as text. */
  values: [number, string][];
}

/** A Prometheus on the control host. Each start is with no data, so that none is of an earlier fault. */
export class ClusterPrometheus {
  /** When every target had been scraped, in seconds. */
  since = 0;
  private readonly cluster: LabCluster;

  constructor(cluster: LabCluster) {
    this.cluster = cluster;
  }

  /** Scrapes the kubelets, and the first container of each of these pods. */
  async start(pods: Manifest[]): Promise<void> {
    const { control, nodes } = this.cluster;
    const config = {
      global: { scrape_interval: `${SCRAPE_SECONDS}s` },
      scrape_configs: [
        {
          job_name: 'kubelet',
          scheme: 'https',
          metrics_path: '/metrics/cadvisor',
          tls_config: {
            ca_file: `${SHARED}/ca.crt`,
            cert_file: `${SHARED}/admin.crt`,
            key_file: `${SHARED}/admin.key`,
          },
          static_configs: nodes.map(({ name, address }) => ({ targets: [`${address}:10250`], labels: { node: name } })),
          metric_relabel_configs: [
            { action: 'keep', source_labels: ['__name__', 'pod'], regex: `${KEPT_OF_KUBELETS};.+` },
          ],
        },
        { job_name: 'pods', static_configs: pods.map(targetOf) },
      ],
    };
    await control.shell(`rm -rf ${DATA}`);
    control.start(
      'prometheus',
      words`--config.file=${this.cluster.write('prometheus.yml', config)} --storage.tsdb.path=${DATA}
      --web.listen-address=${new URL(PROMETHEUS_URL).host}`,
    );
  }

  async awaitTargets(pods: number): Promise<void> {
    await this.cluster.waitFor(
      'Prometheus to scrape each kubelet and service',
      async () =>
        (await this.samples('up', 2 * SCRAPE_SECONDS)).filter(({ values }) => values.at(-1)?.[1] === '1').length ===
        this.cluster.nodes.length + pods,
    );
    this.since = Math.ceil(Date.now() / 1000);
  }

  stop(): Promise<void> {
    return this.cluster.control.kill('prometheus');
  }

  /** The samples of the last `seconds`, as they were scraped. */
  samples(selector: string, seconds: number): Promise<PrometheusSeries[]> {
    return this.ask('query', { query: `${selector}[${seconds}s]` });
  }

  /** An expression's value at each scrape interval. */
  range(query: string, start: number, end: number): Promise<PrometheusSeries[]> {
    return this.ask('query_range', { query, start: String(start), end: String(end), step: String(SCRAPE_SECONDS) });
  }

  private async ask(path: string, query: Record<string, string>): Promise<PrometheusSeries[]> {
    const url = `${PROMETHEUS_URL}/api/v1/${path}?${new URLSearchParams(query).toString()}`;
    const answer = await this.cluster.control.network.run(words`curl --silent --show-error --fail-with-body ${url}`);
    return (JSON.parse(answer) as { data: { result: PrometheusSeries[] } }).data.result;
  }
}

function targetOf({ metadata, spec, status }: Manifest): LooseFields {
  const [{ name: container, ports }] = spec.containers;
  const labels = { namespace: metadata.namespace, pod: metadata.name, container, node: spec.nodeName };
  return { targets: [`${status.podIP}:${ports[0].containerPort}`], labels };
}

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
