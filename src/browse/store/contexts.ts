// The bundles that `use` remembers, each with its project.
import { basename, join } from 'node:path';
import { UsageError } from '../../model/errors.ts';
import { objectsAt, textAt, textsAt } from '../fields.ts';
import { readVersioned, writeVersioned, type Folders } from './folders.ts';

const VERSION = 1;

export interface Context {
  id: string;
  /** Absolute paths or URLs. */
  inputs: string[];
  project: string;
}

interface Contexts {
  current: string;
  /** The project that a new context starts in; empty for the bundle's own default. */
  defaultProject: string;
  contexts: Context[];
}

function contextsFile({ state }: Folders): string {
  return join(state, 'contexts.json');
}

export function loadContexts(folders: Folders): Contexts {
  const saved = readVersioned(contextsFile(folders), VERSION);
  return {
    current: textAt(saved, 'current'),
    defaultProject: textAt(saved, 'defaultProject'),
    contexts: objectsAt(saved, 'contexts').map((each) => ({
      id: textAt(each, 'id'),
      inputs: textsAt(each, 'inputs'),
      project: textAt(each, 'project'),
    })),
  };
}

export function saveContexts(folders: Folders, contexts: Contexts): void {
  writeVersioned(contextsFile(folders), VERSION, contexts);
}

export function contextCalled({ contexts }: Contexts, id: string): Context {
  const context = contexts.find((each) => each.id === id);
  if (context) return context;
  if (!id)
    throw new UsageError('no bundle is in use. Run `faultline use PATH`, give --bundle PATH, or set FAULTLINE_BUNDLE.');
  throw new UsageError(`no context is called "${id}". Saved: ${contexts.map((each) => each.id).join(', ') || 'none'}.`);
}

/** The saved context for `inputs`, or a new one that is named after them unless `id` names it. */
export function contextFor(saved: Contexts, inputs: string[], id: string | undefined): Context {
  const same = saved.contexts.find(
    (each) => each.inputs.join('\0') === inputs.join('\0') && (id ?? each.id) === each.id,
  );
  return same ?? { id: id ?? freeId(saved, inputs[0] ?? ''), inputs, project: saved.defaultProject };
}

export function withCurrent(saved: Contexts, context: Context): Contexts {
  const contexts = saved.contexts.map((each) => (each.id === context.id ? context : each));
  return { ...saved, current: context.id, contexts: contexts.includes(context) ? contexts : [...contexts, context] };
}

function freeId({ contexts }: Contexts, input: string): string {
  const stem =
    basename(input)
      .replace(/(?:\.(?:tar|t?gz|t?xz|zst|zip))+$/, '')
      .slice(0, 40) || 'bundle';
  let id = stem;
  for (let copy = 2; contexts.some((each) => each.id === id); copy++) id = `${stem}-${copy}`;
  return id;
}
