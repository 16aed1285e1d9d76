import { arrayAt, stringAt, type Json } from '../../model/json.ts';
import { words } from './host.ts';
import { call } from './http.ts';
import { BUNDLE, WORK, type Lab } from './lab.ts';
import { waitFor } from './wait.ts';

const ADDRESS = '127.0.0.1:9090';

export interface AlertRule {
  alert: string;
  expr: string;
  for: string;
  labels: { severity: string };
}

export interface Prometheus {
  isFiring(alert: string): Promise<boolean>;
  /** Saves the rules and their alerts where a must-gather has them. */
  gather(): Promise<void>;
}

export async function startPrometheus(
  lab: Lab,
  job: string,
  targets: string[],
  rules: AlertRule[],
): Promise<Prometheus> {
  // JSON is YAML.
  const ruleFile = lab.write(`${WORK}/prometheus/rules.yaml`, JSON.stringify({ groups: [{ name: job, rules }] }));
  const config = {
    global: { scrape_interval: '2s', evaluation_interval: '2s' },
    rule_files: [ruleFile],
    scrape_configs: [{ job_name: job, static_configs: [{ targets }] }],
  };
  const configFile = lab.write(`${WORK}/prometheus/config.yaml`, JSON.stringify(config));
  lab.hub.start(
    words`prometheus --config.file=${configFile} --storage.tsdb.path=${WORK}/prometheus/data --web.listen-address=${ADDRESS}`,
    `${WORK}/prometheus/log`,
  );
  const listAt = async (path: string, field: string): Promise<Json[]> =>
    arrayAt(JSON.parse(await call(`http://${ADDRESS}/api/v1/${path}`)) as Json, 'data', field);

  await waitFor(`Prometheus to scrape ${job}`, async () => {
    const scraped = await listAt('targets', 'activeTargets');
    return scraped.filter((target) => stringAt(target, 'health') === 'up').length === targets.length;
  });
  return {
    async isFiring(name) {
      const alerts = await listAt('alerts', 'alerts');
      return alerts.some(
        (alert) => stringAt(alert, 'labels', 'alertname') === name && stringAt(alert, 'state') === 'firing',
      );
    },
    async gather() {
      lab.write(`${BUNDLE}/monitoring/prometheus/rules.json`, await call(`http://${ADDRESS}/api/v1/rules`));
    },
  };
}
