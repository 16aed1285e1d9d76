import { Part } from '../../kube/workload.ts';
import { groupBy } from '../../model/collections.ts';
import { entity, qualifiedName } from '../../model/entity.ts';
import { arrayAt, stringAt, valueAt, type Json } from '../../model/json.ts';
import type { Resource } from '../../model/resource.ts';
import { plural, shellWord } from '../../model/words.ts';
import { COLLECT_ALL, hasWholeList, type PreflightCheck } from '../check.ts';
import { parseVersion } from '../plan.ts';

export const operators: PreflightCheck = {
  id: 'operators',
  summary: 'Every cluster operator is available, not degraded, and at rest.',
  isOfOpenShift: true,
  run(_, sheet) {
    const all = sheet.all('ClusterOperator');
    for (const operator of all) {
      const [available, degraded, progressing] = ['Available', 'Degraded', 'Progressing'].map((type) =>
        operator.condition(type),
      );
      const command = `faultline why ${shellWord(`clusteroperator/${operator.name}`)} --live`;
      const ill = available?.status === 'True' ? degraded?.status === 'True' && degraded : available;
      if (ill) {
        sheet.add('blocker', operator, {
          title: `Operator ${operator.name} is ${ill === available ? 'not available' : 'degraded'}`,
          explanation: `The update cannot finish while it is. It says: ${ill.message}`,
          evidence: [ill.cite()],
          remedy: 'Find and mend the cause first.',
          command,
        });
      } else if (progressing?.status === 'True') {
        sheet.add('warning', operator, {
          title: `Operator ${operator.name} is progressing`,
          explanation: `It says: ${progressing.message}`,
          evidence: [progressing.cite()],
          remedy: 'Let it settle first.',
        });
      } else if (!available || degraded?.status === 'Unknown')
        sheet.lacks(`the conditions of operator ${operator.name}`, 'oc get clusteroperators -o yaml');
    }
    return plural(all.length, 'operator');
  },
};

const PROPERTIES = 'operatorframework.io/properties';
// What the operator's author wrote. OLM copies it into the other annotation.
const AUTHORS_PROPERTIES = 'olm.properties';

export const addOnOperators: PreflightCheck = {
  id: 'add-on-operators',
  summary: 'Every operator that OLM installed is healthy, and its olm.maxOpenShiftVersion allows the target.',
  isOfOpenShift: true,
  run({ cluster, from, to, isPatch }, sheet) {
    const homeOf = (csv: Resource): string | undefined => stringAt(csv.labels, 'olm.copiedFrom') ?? csv.namespace;
    const copies = groupBy(cluster.all('ClusterServiceVersion'), (csv) => `${homeOf(csv)}/${csv.name}`);
    const installed = [...copies.values()].map((each) => each.find((csv) => csv.namespace === homeOf(csv)) ?? each[0]);
    for (const csv of installed) {
      const about = entity(csv.kind, csv.name, homeOf(csv));
      const limit = isPatch ? undefined : limitOf(csv);
      const most = parseVersion(limit?.text);
      if (limit && (!most || most.patch || (to && most.kubernetes < to.kubernetes))) {
        const isValid = most && !most.patch;
        sheet.add('blocker', about, {
          title: `${qualifiedName(about)} ${isValid ? 'runs on OpenShift up to' : 'has the invalid olm.maxOpenShiftVersion'} ${limit.text}`,
          explanation: 'OLM reports Upgradeable=False before the cluster would leave what it allows.',
          evidence: [csv.cite('metadata', 'annotations', limit.annotation)],
          remedy: 'Update the operator to a version that allows the target, or remove it.',
          command: `oc -n ${shellWord(about.namespace ?? 'NAMESPACE')} get subscriptions,installplans`,
        });
      }
      const status = new Part(csv, ['status']);
      if (/^(?:Failed|Pending)$/.test(status.string('phase') ?? '')) {
        sheet.add('warning', about, {
          title: `${qualifiedName(about)} is ${status.string('phase')}`,
          explanation: `It cannot be updated while it is. It says: ${status.string('message') ?? 'nothing more'}`,
          evidence: [status.cite('phase')],
          remedy: 'Mend or remove it.',
          command: `oc -n ${shellWord(about.namespace ?? 'NAMESPACE')} describe csv ${shellWord(csv.name)}`,
        });
      }
    }
    // OLM checks every operator against the next minor version itself.
    const isVouchedFor =
      cluster.get(entity('ClusterOperator', 'operator-lifecycle-manager'))?.condition('Upgradeable')?.status ===
        'True' &&
      from !== undefined &&
      (to?.kubernetes ?? Infinity) <= from.kubernetes + 1;
    const isSeen =
      to !== undefined && hasWholeList('ClusterServiceVersion', cluster) && !installed.some(({ partial }) => partial);
    if (!isVouchedFor && !isSeen) sheet.lacks('the clusterserviceversions of all namespaces', COLLECT_ALL);
    return `${plural(installed.length, 'operator')}${isVouchedFor ? ", and OLM's own verdict" : ''}`;
  },
};

function limitOf(csv: Resource): { text: string; annotation: string } | undefined {
  for (const annotation of [PROPERTIES, AUTHORS_PROPERTIES]) {
    const parsed = parseJson(csv.annotation(annotation));
    const property = [...arrayAt(parsed), ...arrayAt(parsed, 'properties')].find(
      (each) => stringAt(each, 'type') === 'olm.maxOpenShiftVersion',
    );
    if (property) return { text: JSON.stringify(valueAt(property, 'value') ?? '').replaceAll('"', ''), annotation };
  }
  return undefined;
}

/** Numbers are kept as they are written, since 4.10 is not 4.1. */
function parseJson(text: string | undefined): Json | undefined {
  try {
    return JSON.parse(text?.replace(/("value"\s*:\s*)(\d[\d.]*)/g, '$1"$2"') ?? '') as Json;
  } catch {
    return undefined;
  }
}
