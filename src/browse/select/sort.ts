import { parseQuantity } from '../../kube/quantity.ts';
import { compareText } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import type { Json, JsonObject } from '../../model/json.ts';
import { asText } from '../fields.ts';
import { compileField } from '../templates/jsonpath.ts';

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
