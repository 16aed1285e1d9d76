// Checks on where output may go, made before any work is done.
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { causeOf } from '../bundle/disk.ts';
import { UsageError } from '../model/errors.ts';

/** Whether `path` is `folder` or lies in it, through whatever links. Neither needs to exist. */
export function liesIn(path: string, folder: string): boolean {
  return withSeparator(realPlace(path)).startsWith(withSeparator(realPlace(folder)));
}

export function refuseInsideInputs(path: string, inputs: readonly string[]): void {
  const holder = inputs.find((input) => input !== '-' && liesIn(path, input));
  if (holder) throw new UsageError(`${path} lies in the input ${holder}, which is never changed. Name another place.`);
}

export function refuseUnlessEmpty(folder: string): void {
  let names: string[];
  try {
    names = existsSync(folder) ? readdirSync(folder) : [];
  } catch (error) {
    throw new UsageError(`${folder}: cannot write the copy here (${causeOf(error)}).`);
  }
  if (names.length > 0) throw new UsageError(`${folder} is not empty. Give --output a new or empty folder.`);
}

const withSeparator = (path: string): string => (path.endsWith(sep) ? path : path + sep);

function realPlace(path: string): string {
  const absolute = resolve(path);
  try {
    return realpathSync(absolute);
  } catch {
    return dirname(absolute) === absolute ? absolute : join(realPlace(dirname(absolute)), basename(absolute));
  }
}
