import { groupBy } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import type { Json, JsonObject } from '../../model/json.ts';
import { earliest } from '../../model/time.ts';
import { ageColumn, column, textColumn, wide } from '../columns/column.ts';
import { objectsAt, pairsAt, textAt, timeAt } from '../fields.ts';
import { longTime } from '../print/age.ts';
import type { Reply } from '../reply.ts';
import type { Bundle } from '../store/bundle.ts';
import { readValue } from '../store/file-content.ts';
import { printRecords, type ListingOptions } from './listing.ts';

export interface AlertOptions extends ListingOptions {
  /** `firing`, `pending`, `inactive`. */
  state?: string[];
  group?: string[];
  /** A row for each alert with its labels, not for each rule. */
  instances?: boolean;
}

const SEVERITY = textColumn('Severity', 'labels', 'severity');

const RULE_COLUMNS = [
  ...wide(textColumn('Group', 'group')),
  textColumn('Rule', 'name'),
  SEVERITY,
  textColumn('State', 'state'),
  ageColumn('Age', 'lastEvaluation'),
  column('Alerts', (rule) => objectsAt(rule, 'alerts').length),
  column('Active Since', (rule) => activeSince(objectsAt(rule, 'alerts'))),
];

const INSTANCE_COLUMNS = [
  textColumn('Alert', 'labels', 'alertname'),
  SEVERITY,
  textColumn('State', 'state'),
  column('Active Since', (alert) => activeSince([alert])),
  column('Labels', (alert) =>
    pairsAt(alert, 'labels')
      .filter((pair) => !/^(?:alertname|severity)=/.test(pair))
      .join(','),
  ),
  ...wide(
    column(
      'Description',
      (alert) => textAt(alert, 'annotations', 'description') || textAt(alert, 'annotations', 'message'),
    ),
  ),
];

const asData = (records: JsonObject[]): Json => ({ data: records });

/** The alerting rules, or those called `names`, with their state when the bundle was gathered. */
export async function alerts(bundle: Bundle, names: string[], options: AlertOptions = {}): Promise<Reply> {
  const { state = [], group = [] } = options;
  const unknown = state.find((each) => !['firing', 'pending', 'inactive'].includes(each));
  if (unknown !== undefined) throw new UsageError(`--state: "${unknown}" is not firing, pending or inactive.`);
  const rules = (await ruleGroups(bundle))
    .filter((each) => allows(group, each.name))
    .flatMap((each) => objectsAt(each, 'rules').map((rule): JsonObject => ({ ...rule, group: each.name })))
    .filter((rule) => rule.type !== 'recording' && allows(names, rule.name));
  const records = options.instances ? rules.flatMap((rule) => objectsAt(rule, 'alerts')) : rules;
  const inState = records.filter((record) => allows(state, record.state));
  return printRecords(bundle, inState, options.instances ? INSTANCE_COLUMNS : RULE_COLUMNS, options, asData);
}

export async function alertGroups(
  bundle: Bundle,
  names: string[],
  options: ListingOptions & { filename?: string },
): Promise<Reply> {
  const fileOf = (group: JsonObject): string => textAt(group, 'file').replace(/.*\//, '');
  const groups = (await ruleGroups(bundle)).filter(
    (group) => allows(names, group.name) && (options.filename ?? fileOf(group)) === fileOf(group),
  );
  const columns = [textColumn('Group', 'name'), column('Filename', fileOf), ageColumn('Age', 'lastEvaluation')];
  return printRecords(bundle, groups, columns, options, asData);
}

export async function scrapeTargets(bundle: Bundle, options: ListingOptions & { instance: string }): Promise<Reply> {
  const path = `monitoring/prometheus/${options.instance}/active-targets.json`;
  const [file] = await bundle.files(path, (each) => each.path.endsWith(path));
  if (!file) throw new UsageError(`the targets of ${options.instance} were not gathered; there is no ${path}.`);
  const columns = [
    column(
      'Target',
      (target) =>
        textAt(target, 'discoveredLabels', '__meta_kubernetes_endpoint_address_target_name') ||
        textAt(target, 'labels', 'instance'),
    ),
    textColumn('Scrape URL', 'scrapeUrl'),
    textColumn('Health', 'health'),
    textColumn('Last Error', 'lastError'),
  ];
  return printRecords(
    bundle,
    objectsAt(await readValue(bundle, file), 'data', 'activeTargets'),
    columns,
    options,
    asData,
  );
}

function allows(wanted: string[], value: Json | undefined): boolean {
  return wanted.length === 0 || wanted.includes(textAt(value));
}

/** `24 Oct 24 13:27 UTC`, as omc writes it. */
function activeSince(instances: JsonObject[]): string {
  const time = earliest(instances.map((alert) => timeAt(alert, 'activeAt')));
  return time === undefined ? '----' : longTime(time).replace(/^\w+, (\d+ \w+) \d\d(\d\d \d\d:\d\d).*/, '$1 $2 UTC');
}

async function ruleGroups(bundle: Bundle): Promise<JsonObject[]> {
  const [file] = await bundle.files(
    'monitoring',
    ({ origin }) => origin.kind === 'PrometheusRules' || origin.kind === 'AlertmanagerAlerts',
  );
  if (!file) throw new UsageError('alerts were not gathered; a must-gather keeps them in monitoring/.');
  const document = await readValue(bundle, file);
  if (!Array.isArray(document)) return objectsAt(document, 'data', 'groups');
  // An Insights archive has only what Alertmanager received, which is what fires.
  const firing = objectsAt(document).map((alert): JsonObject => ({
    ...alert,
    state: 'firing',
    activeAt: alert.startsAt,
  }));
  const rules = [...groupBy(firing, (alert) => textAt(alert, 'labels', 'alertname'))].map(([name, instances]) => ({
    name,
    state: 'firing',
    labels: { severity: textAt(instances[0], 'labels', 'severity') },
    lastEvaluation: instances[0].updatedAt,
    alerts: instances,
  }));
  return [{ name: 'alertmanager', rules }];
}
