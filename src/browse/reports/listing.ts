import type { Json, JsonObject } from '../../model/json.ts';
import { tabulate, type Column } from '../columns/column.ts';
import { serialise } from '../print/serialise.ts';
import type { Reply } from '../reply.ts';
import type { Bundle } from '../store/bundle.ts';

export interface ListingOptions {
  /** `wide`, `json` or `yaml`. */
  output?: string;
  noHeaders?: boolean;
}

/** Records that are no Kubernetes objects, printed as `get` would print them. `wrap` shapes the JSON and YAML. */
export async function printRecords(
  bundle: Bundle,
  records: JsonObject[],
  allColumns: Column[],
  { output, noHeaders }: ListingOptions,
  wrap: (all: JsonObject[]) => Json = (all) => all,
): Promise<Reply> {
  if (output === 'json' || output === 'yaml') return { text: await serialise(wrap(records), output) };
  if (records.length === 0) return { text: '', notes: ['No resources found.'] };
  const columns = allColumns.filter(({ wide }) => !wide || output === 'wide');
  return { text: tabulate(columns, records, bundle.now, noHeaders) };
}
