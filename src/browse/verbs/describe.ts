import { resourceId } from '../../kube/kinds.ts';
import type { JsonObject } from '../../model/json.ts';
import { eventComponent, eventMessage, oldestFirst, seenInterval } from '../columns/events.ts';
import { describeAnything, describeConfigMap, describeSecret } from '../describe/generic.ts';
import { describeNode } from '../describe/node.ts';
import { describePod } from '../describe/pod.ts';
import { RelatedObjects } from '../describe/related.ts';
import { DescribeSheet } from '../describe/sheet.ts';
import {
  describeCronJob,
  describeDaemonSet,
  describeDeployment,
  describeJob,
  describeReplicaSet,
  describeStatefulSet,
} from '../describe/workloads.ts';
import { namespaceOf, NONE, textAt } from '../fields.ts';
import type { Reply } from '../reply.ts';
import { selectObjects, type SelectOptions } from '../select/objects.ts';
import type { Bundle } from '../store/bundle.ts';

export interface DescribeOptions extends SelectOptions {
  /** True unless false is given. */
  showEvents?: boolean;
}

const DESCRIBERS = new Map<string, (sheet: DescribeSheet, object: JsonObject, related: RelatedObjects) => void>([
  ['pods', describePod],
  ['nodes', describeNode],
  ['configmaps', describeConfigMap],
  ['secrets', describeSecret],
  ['replicationcontrollers', describeReplicaSet],
  ['deployments.apps', describeDeployment],
  ['replicasets.apps', describeReplicaSet],
  ['daemonsets.apps', describeDaemonSet],
  ['statefulsets.apps', describeStatefulSet],
  ['jobs.batch', describeJob],
  ['cronjobs.batch', describeCronJob],
]);

/** `oc describe`. `words` are as for `get`; a name may also be the start of several. */
export function describe(bundle: Bundle, words: readonly string[], options: DescribeOptions = {}): Reply {
  const { groups, notes, errors } = selectObjects(bundle, words, options, {
    skipKeys: () => ['managedFields'],
    byPrefix: true,
  });
  const related = new RelatedObjects(bundle);
  const texts = groups.flatMap(({ resource, objects }) =>
    objects.map((object) => {
      const sheet = new DescribeSheet();
      (DESCRIBERS.get(resourceId(resource)) ?? describeAnything)(sheet, object, related);
      if (options.showEvents !== false) writeEvents(sheet, object, related);
      return sheet.toString();
    }),
  );
  return { text: texts.join('\n\n'), notes, errors };
}

function writeEvents(sheet: DescribeSheet, object: JsonObject, related: RelatedObjects): void {
  const events = oldestFirst(related.eventsOf(object));
  if (events.length === 0)
    return sheet.field('Events', related.has('Event', namespaceOf(object) || undefined) ? NONE : '<not gathered>');
  const rows = events.map((event) => [
    textAt(event, 'type'),
    textAt(event, 'reason'),
    seenInterval(event, related.bundle.now),
    eventComponent(event),
    eventMessage(event),
  ]);
  sheet.section('Events').table(['Type', 'Reason', 'Age', 'From', 'Message'], rows);
}
