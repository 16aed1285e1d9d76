import { readAll } from '../../bundle/content.ts';
import type { Entry } from '../../bundle/entry.ts';
import { readDocuments, readObjects } from '../../formats/documents.ts';
import { decodeText } from '../../formats/text.ts';
import { stringAt } from '../../model/json.ts';
import type { Source } from '../../model/observation.ts';
import type { DocumentKind, Origin } from '../../model/origin.ts';
import type { Line, Located } from '../../model/records.ts';
import type { Knowledge } from '../knowledge.ts';
import { citeLine, contextIn } from './citations.ts';
import { readPriorityDump } from '../../formats/priority-dump.ts';
import { reportCollectorErrors } from './collector.ts';
import type { ScanContext } from './context.ts';
import { EVERYWHERE } from './listings.ts';
import { scanServiceRecords } from './service-records.ts';

const CONTAINER_STATUSES = ['containerStatuses', 'initContainerStatuses'];
// Bulk that reports nothing, each with the keys that it stands below. A label or a ConfigMap's key may have any name.
export const BULK = new Map(
  Object.entries({
    images: ['status'],
    imageID: CONTAINER_STATUSES,
    containerID: [...CONTAINER_STATUSES, 'terminated'],
    openAPIV3Schema: ['schema', 'validation'],
    icon: ['spec'],
    install: ['spec'],
    customresourcedefinitions: ['spec'],
    fieldsV1: ['managedFields'],
  }),
);
const BULK_AND_MANAGERS = new Map([...BULK, ['managedFields', ['metadata']]]);
const BULK_BUT_FIELDS = new Map([...BULK].filter(([key]) => key !== 'fieldsV1'));
// A gather has ten thousand events, of which `ScannedEvent` reads about half of the fields.
const UNREAD_IN_EVENTS = new Map([
  ...BULK_AND_MANAGERS,
  ...Object.entries({
    uid: ['metadata', 'involvedObject'],
    resourceVersion: ['metadata', 'involvedObject'],
    apiVersion: ['involvedObject'],
    component: ['source'],
    reportingComponent: ['items'],
    reportingInstance: ['items'],
  }),
]);
const PLAIN_TEXT: readonly string[] = ['GatherTimestamp', 'HostDate', 'HostName'] satisfies DocumentKind[];
const PRIORITY_DUMPS: readonly string[] = ['PriorityLevels', 'PriorityRequests'] satisfies DocumentKind[];

/** Which of a bundle's object files the knowledge asks for. */
export class WantedResources {
  private readonly reads: Set<string>;
  private readonly managers: Set<string>;

  constructor({ subsystems }: Knowledge) {
    this.managers = new Set(subsystems.flatMap((subsystem) => subsystem.readsManagers ?? []));
    this.reads = new Set([...subsystems.flatMap((subsystem) => subsystem.reads ?? []), ...this.managers]);
  }

  includes(origin: Origin): boolean {
    return origin.plural === undefined || isListed(this.reads, origin);
  }

  bulkOf(origin: Origin): ReadonlyMap<string, readonly string[]> {
    if (origin.plural === undefined) return BULK;
    if (origin.plural === 'events') return UNREAD_IN_EVENTS;
    return isListed(this.managers, origin) ? BULK_BUT_FIELDS : BULK_AND_MANAGERS;
  }
}

// `nodes` alone means the core group's, or those of a layout whose paths name no group.
function isListed(resources: ReadonlySet<string>, { plural = '', group }: Origin): boolean {
  if (group) return resources.has(`${plural}.${group}`) || resources.has(`*.${group}`);
  return resources.has(plural) || (group === undefined && [...resources].some((name) => name.startsWith(`${plural}.`)));
}

export async function scanObjectFile(
  entry: Entry,
  source: Source,
  wanted: WantedResources,
  scan: ScanContext,
): Promise<void> {
  const { origin } = entry;
  const { harvest, limits } = scan;
  const content = await readAll(entry, limits.documentBytes);
  scan.addBytes(content.length);
  const contextOf = scan.keepsContext ? contextIn(() => decodeText(content)) : undefined;
  let whole = content.length > 0;
  const onProblem = (reason: string): void => {
    whole = false;
    scan.problem(source, reason);
  };

  if (origin.kind === 'CollectorErrors') return reportCollectorErrors(decodeText(content), source, scan);
  if (origin.content === 'document') {
    const documents = textDocuments(origin.kind, content, onProblem) ?? readDocuments(content, { limits, onProblem });
    if (origin.kind === 'ServiceRecords') return scanServiceRecords(documents, source, scan);
    for (const located of documents) harvest.values.push({ located, source, contextOf, documentKind: origin.kind });
    return;
  }
  // A gather has most pods twice. Of two equal versions the list's is kept, so the other need not be parsed.
  const podKey = (name: unknown, version: unknown): string =>
    JSON.stringify([source.input, origin.namespace, name, version]);
  if (origin.pod && harvest.listedPods.has(podKey(origin.pod, resourceVersionIn(content)))) return;
  const objects = readObjects(content, { limits, onProblem, kind: origin.kind, skipBelow: wanted.bulkOf(origin) });
  for (const located of objects) harvest.values.push({ located, source, contextOf });
  if (origin.plural === 'pods' && !origin.pod) {
    for (const { value } of objects) {
      harvest.listedPods.add(
        podKey(stringAt(value, 'metadata', 'name'), stringAt(value, 'metadata', 'resourceVersion') ?? ''),
      );
    }
  }
  // Insights keeps mostly what is unhealthy, and `pods/NAME/NAME.yaml` is one pod of many.
  if (whole && origin.plural && !origin.pod && origin.layout !== 'insights') {
    harvest.lists.add(origin.plural, origin.namespace ?? EVERYWHERE, citeLine(source, openingOf(content)));
  }
}

/** The line that opens a list's items, or else the first. */
function openingOf(content: Buffer): Line {
  const lines = decodeText(content.subarray(0, 400)).split(/\r?\n/);
  const index = Math.max(
    lines.findIndex((line) => line.includes('items')),
    0,
  );
  return { line: index + 1, text: lines[index]! };
}

function resourceVersionIn(yaml: Buffer): string | undefined {
  const at = yaml.indexOf('\n  resourceVersion: "');
  return at < 0 ? undefined : yaml.toString('latin1', at, at + 50).split('"')[1];
}

/** For the kinds that are neither JSON nor YAML. */
function textDocuments(kind = '', content: Buffer, onProblem: (reason: string) => void): Located[] | undefined {
  if (PLAIN_TEXT.includes(kind)) return [plainDocument(decodeText(content))];
  if (!PRIORITY_DUMPS.includes(kind)) return undefined;
  const dump = readPriorityDump(decodeText(content));
  // The gather leaves the file empty where a server does not answer.
  if (!dump && content.length > 0) onProblem('It is not a dump of priority and fairness: it lacks their heading.');
  return dump ? [dump] : [];
}

function plainDocument(text: string): Located {
  return { value: text, linesAt: () => [{ line: 1, text: text.split('\n', 1)[0]! }] };
}
