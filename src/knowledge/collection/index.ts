// What a collection from a running cluster says that it lacks.
import type { Cluster } from '../../model/cluster.ts';
import { groupBy } from '../../model/collections.ts';
import { COLLECTION_VERSION } from '../../model/collector.ts';
import type { Subsystem } from '../../model/diagnosis.ts';
import type { Problem } from '../../model/evidence.ts';
import { stringAt, valueAt, type Json } from '../../model/json.ts';
import type { Resource } from '../../model/resource.ts';

export const collection: Subsystem = {
  diagnoses: [],
  notGathered: (cluster) => cluster.all('Collection').flatMap(notGathered),
  unread: (cluster) => cluster.all('Collection').flatMap(unread),
};

const whatOf = (gap: Json): string => stringAt(gap, 'what') ?? '';

function notGathered(record: Resource): string[] {
  const byCause = groupBy(record.array('gaps'), (gap) =>
    stringAt(gap, 'why') === 'forbidden' ? 'forbidden' : stringAt(gap, 'message'),
  );
  const namespaces = record.array('namespaces').filter((name) => typeof name === 'string');
  return [
    ...[...byCause].map(([cause, gaps]) =>
      cause === 'forbidden' ? `forbidden: ${named(gaps)}` : `${named(gaps)} (${cause})`,
    ),
    ...(namespaces.length > 0 ? [`namespaces other than ${namespaces.join(', ')}`] : []),
  ];
}

// The core group's kinds come first, and API groups are left out, so that one line shows the ones that matter.
function named(gaps: Json[]): string {
  const names = gaps.map(whatOf).sort((a, b) => Number(/^\w+\./.test(a)) - Number(/^\w+\./.test(b)));
  return [...new Set(names.map((name) => name.replace(/^(\w+)\.\S+/, '$1')))].join(', ');
}

function unread(record: Resource): Problem[] {
  const { file } = record.source;
  const version = record.number('version') ?? 0;
  if (version > COLLECTION_VERSION) {
    return [{ file, reason: `a newer faultline wrote this collection (version ${version}); parts may be missed.` }];
  }
  const grave = record.array('gaps').filter((gap) => valueAt(gap, 'mayHideHarm') === true);
  return grave.length > 0 ? [{ file, reason: `${named(grave)} could not be collected.` }] : [];
}

/** What went wrong with the API server while a running cluster was read. */
export function outagesIn(cluster: Cluster): Problem[] {
  return cluster.all('Collection').flatMap((record) => {
    const message = record.string('outage', 'message');
    return message ? [{ file: record.source.file, reason: `the API server was in trouble (${message})` }] : [];
  });
}
