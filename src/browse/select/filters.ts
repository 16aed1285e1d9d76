// Narrows and orders a list of objects: `-l`, `--field-selector` and `--sort-by`.
import { parseQuantity } from '../../kube/quantity.ts';
import { meets, parseSelector } from '../../kube/selector.ts';
import { compareText } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { objectAt, type Json, type JsonObject } from '../../model/json.ts';
import { asText, textAt } from '../fields.ts';
import { compileField } from '../templates/jsonpath.ts';

type ObjectFilter = (object: JsonObject) => boolean;

export function labelFilter(selector: string): ObjectFilter {
  const requirements = parseSelector(selector);
  return (object) => requirements.every((each) => meets(each, objectAt(object, 'metadata', 'labels')));
}

const TERM = /^\s*([\w.-]+)\s*(!=|==?)(.*)$/s;

/** Where the API server's name for a field is not its path, or an absent field is not the empty string. */
const SPECIAL_FIELDS = new Map<string, (object: JsonObject) => string>([
  ['source', (event) => textAt(event, 'source', 'component') || textAt(event, 'reportingComponent')],
  ['spec.unschedulable', (node) => textAt(node, 'spec', 'unschedulable') || 'false'],
  ['spec.hostNetwork', (pod) => textAt(pod, 'spec', 'hostNetwork') || 'false'],
  ['status.successful', (job) => textAt(job, 'status', 'succeeded') || '0'],
]);

/** Reads `status.phase!=Running,spec.nodeName=a`. Unlike an API server, it takes any field. */
export function fieldFilter(selector: string): ObjectFilter {
  const tests = selector
    .split(/(?<!\\),/)
    .filter((term) => term.trim())
    .map(parseTerm);
  return (object) => tests.every((test) => test(object));
}

function parseTerm(term: string): ObjectFilter {
  const [, field, operator, written = ''] = TERM.exec(term) ?? [];
  if (!field) throw new UsageError(`cannot read "${term}" in the field selector. Write field=value or field!=value.`);
  const path = field.split('.');
  const read = SPECIAL_FIELDS.get(field) ?? ((object: JsonObject) => textAt(object, ...path));
  const wanted = written.replace(/\\([\\,=])/g, '$1');
  return (object) => (read(object) === wanted) !== (operator === '!=');
}

/** Sorts as `--sort-by` does: objects that lack the field first, numbers and quantities by value. */
export function sortByField(objects: JsonObject[], field: string): JsonObject[] {
  const find = compileField(field);
  const keyed = objects.map((object) => ({ object, key: find(object)[0] }));
  if (keyed.length > 0 && keyed.every(({ key }) => key === undefined)) {
    throw new UsageError(`--sort-by: none of the objects has the field ${field}.`);
  }
  return keyed.sort((a, b) => compareValues(a.key, b.key)).map(({ object }) => object);
}

function compareValues(a: Json | undefined, b: Json | undefined): number {
  const [left, right] = [asText(a), asText(b)];
  const [leftAmount, rightAmount] = [parseQuantity(left), parseQuantity(right)];
  if (leftAmount !== undefined && rightAmount !== undefined) return leftAmount - rightAmount;
  return compareText(left, right);
}
