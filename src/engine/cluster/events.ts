import { entity } from '../../model/entity.ts';
import type { ClusterEvent, Resource } from '../../model/resource.ts';

export interface ReadEvent extends ClusterEvent {
  resource: Resource;
  /** `message`, or `note` in events.k8s.io. */
  messageField: string;
  container?: string;
}

export function readEvent(resource: Resource): ReadEvent {
  const reference = resource.at('regarding') ? 'regarding' : 'involvedObject';
  const messageField = resource.at('note') ? 'note' : 'message';
  const message = resource.string(messageField) ?? '';
  const kind = resource.string(reference, 'kind') ?? 'Unknown';
  const created =
    resource.time('firstTimestamp') ?? resource.time('deprecatedFirstTimestamp') ?? resource.time('eventTime');
  const end =
    resource.time('lastTimestamp') ??
    resource.time('series', 'lastObservedTime') ??
    resource.time('deprecatedLastTimestamp') ??
    created ??
    resource.createdAt;
  const namespace = resource.string(reference, 'namespace') ?? (resource.partial ? resource.namespace : undefined);
  return {
    about: entity(kind, resource.string(reference, 'name') ?? '', kind === 'Node' ? undefined : namespace),
    type: resource.string('type') ?? '',
    reason: resource.string('reason') ?? '',
    message,
    count: resource.number('count') || resource.number('series', 'count') || resource.number('deprecatedCount') || 1,
    // A combined event shows only the latest of the messages that it stands for.
    start: message.startsWith('(combined from similar events)') ? end : (created ?? end),
    end,
    host: resource.string('source', 'host') || undefined,
    source: resource.source,
    container: /\{(.+)\}/.exec(resource.string(reference, 'fieldPath') ?? '')?.[1],
    resource,
    messageField,
    cite: () => (message ? resource.citeWithin(message.slice(0, 20), messageField)[0] : resource.cite('reason')),
  };
}
