// Any YAML, through js-yaml, with the same scalars and limits as the fast reader.
import { createRequire } from 'node:module';
import type * as JsYaml from 'js-yaml';
import type { Json, JsonObject } from '../../model/json.ts';
import { formatCount } from '../../model/words.ts';
import { exactNumber, isSkipped } from '../json/parse.ts';
import { Damage, LimitExceeded, tooDeep, type ReadSettings } from '../json/source.ts';

// A support bundle's redaction is written unquoted, where the library would take it for an alias.
const REDACTED = '***HIDDEN***';
const REDACTED_STAND_IN = '\ue000**HIDDEN***';

const NUMBER = /^(?:[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|0x[\da-fA-F]+|0o[0-7]+)$/;

/** An unquoted scalar by YAML 1.2's core schema. Times stay text, as do `.inf` and `.nan`, which JSON cannot hold. */
function plainValue(text: string): Json {
  if (NUMBER.test(text)) return exactNumber(text);
  if (text === 'true' || text === 'True' || text === 'TRUE') return true;
  if (text === 'false' || text === 'False' || text === 'FALSE') return false;
  return text === 'null' || text === '~' || text === 'Null' || text === 'NULL' ? null : text;
}

let loaded: { yaml: typeof JsYaml; schema: JsYaml.Schema } | undefined;

// Loading it takes longer than the fast reader needs for most files.
function loadLibrary(): NonNullable<typeof loaded> {
  const yaml = createRequire(import.meta.url)('js-yaml') as typeof JsYaml;
  const scalar = (name: string, resolve: (text: string | null) => boolean): JsYaml.Type =>
    new yaml.Type(`tag:yaml.org,2002:${name}`, {
      kind: 'scalar',
      resolve,
      construct: (text: string | null) => plainValue(text ?? 'null'),
    });
  const schema = yaml.FAILSAFE_SCHEMA.extend({
    implicit: [
      scalar('json', (text) => text === null || plainValue(text) !== text),
      scalar('merge', (t) => t === '<<'),
    ],
    explicit: [
      ...['null', 'bool', 'int', 'float'].map((name) => scalar(name, () => true)),
      // Any other tag is ignored.
      ...(['scalar', 'sequence', 'mapping'] as const).map((kind) => new yaml.Type('', { kind, multi: true })),
    ],
  });
  return { yaml, schema };
}

/** Reads the part of `text` from `start`, which begins a line, as a value that lies `depth` collections deep. */
export function parseAnyYaml(text: string, start: number, end: number, depth: number, settings: ReadSettings): Json {
  const { yaml, schema } = (loaded ??= loadLibrary());
  let value: unknown;
  try {
    // With `json`, the later of two equal keys wins. The library counts scalars and keys as levels too.
    const options = { schema, json: true, maxDepth: settings.limits.documentDepth + 3 };
    value = yaml.load(text.slice(start, end).replaceAll(REDACTED, REDACTED_STAND_IN), options);
  } catch (error) {
    if (error instanceof RangeError) throw tooDeep(settings.limits);
    if (!(error instanceof yaml.YAMLException)) throw error;
    if (error.reason.includes('maxDepth')) throw tooDeep(settings.limits);
    const position = Math.min(error.mark?.position ?? 0, end - start - 1);
    // Some reasons go on to quote the text, which may hold a credential.
    throw new Damage(`not valid YAML (${error.reason.replace(/(?: "|: | !<).*/s, '')})`, start + position);
  }
  return expand((value ?? null) as Json, '', depth + 1, new Set(), false, settings);
}

/** A copy without the keys to skip, in which no two places share a value as aliases make them do. */
function expand(
  value: Json,
  parent: string,
  depth: number,
  seen: Set<Json>,
  inAlias: boolean,
  settings: ReadSettings,
): Json {
  const aliased = inAlias || seen.has(value);
  if (aliased && --settings.aliasBudget < 0) {
    const most = formatCount(settings.limits.yamlAliases);
    throw new LimitExceeded(`aliases expand to more than the limit of ${most} values (yamlAliases)`);
  }
  if (typeof value === 'string') return value.replaceAll(REDACTED_STAND_IN, REDACTED);
  if (typeof value !== 'object' || value === null) return value;
  if (depth > settings.limits.documentDepth) throw tooDeep(settings.limits);
  seen.add(value);
  if (Array.isArray(value)) return value.map((item) => expand(item, parent, depth + 1, seen, aliased, settings));
  const copy: JsonObject = {};
  for (const [key, child] of Object.entries(value)) {
    if (isSkipped(key, parent, settings)) continue;
    copy[key.replaceAll(REDACTED_STAND_IN, REDACTED)] = expand(child ?? null, key, depth + 1, seen, aliased, settings);
  }
  return copy;
}
