// What is kept between commands: the bundles that `use` remembers, each with its project, and where they are kept.
import { mkdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { writeWholeFile } from '../../bundle/scratch.ts';
import { messageOf, UsageError } from '../../model/errors.ts';
import { isObject, type JsonObject } from '../../model/json.ts';
import { objectsAt, textAt, textsAt } from '../fields.ts';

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

export interface Folders {
  /** Holds the saved contexts. */
  state: string;
  /** Holds unpacked archives; it may be deleted at any time. */
  cache: string;
}

export function xdgFolders(environment: Record<string, string | undefined>): Folders {
  const folder = (variable: string, fallback: string): string => {
    const base = environment[variable] ?? '';
    return join(isAbsolute(base) ? base : join(homedir(), fallback), 'faultline');
  };
  return { state: folder('XDG_STATE_HOME', '.local/state'), cache: folder('XDG_CACHE_HOME', '.cache') };
}

/** A JSON file of ours; undefined if there is none. One that is damaged or newer than `version` is refused. */
export function readVersioned(path: string, version: number): JsonObject | undefined {
  let value: unknown;
  try {
    value = JSON.parse(readFileSync(path, 'utf8'));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new UsageError(`${path}: cannot be read (${messageOf(error)}). Mend it or delete it.`);
  }
  if (!isObject(value) || typeof value.version !== 'number')
    throw new UsageError(`${path}: has no version. Mend it or delete it.`);
  if (value.version > version) {
    throw new UsageError(
      `${path}: was written by a newer faultline (version ${value.version}), and is left as it is. Upgrade faultline.`,
    );
  }
  return value;
}

/** Writes through a rename, so that another shell never reads half of it. */
export function writeVersioned(path: string, version: number, value: object): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeWholeFile(path, `${JSON.stringify({ version, ...value }, null, 2)}\n`);
}
