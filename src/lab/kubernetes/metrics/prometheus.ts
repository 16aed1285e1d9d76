import { words } from '../../parts/host.ts';
import type { LooseFields, Manifest } from '../cluster/api.ts';
import type { LabCluster } from '../cluster/cluster.ts';
import { SHARED } from '../cluster/machine.ts';

/** On the control host. */
export const PROMETHEUS_URL = 'http://127.0.0.1:9090';
export const SCRAPE_SECONDS = 3;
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
