// The parts that the descriptions of many kinds share.
import { orNone } from '../partial.ts';
import { indentOf } from '../rows.ts';
import { labels, timeOf, UNKNOWN_TIME } from '../tables/table.ts';
import { cited, citedAll, dateOf, entriesOf, parsed, textOf, type DraftObject, type DraftValue } from './draft.ts';
import { find, flattened, lineOf, type Field } from './fields.ts';

export function metadataOf(fields: readonly Field[]): DraftObject {
  return {
    labels: labelsOf(find(fields, 'Labels')),
    annotations: annotationsOf(find(fields, 'Annotations')),
    creationTimestamp: dateOf(find(fields, 'CreationTimestamp', 'Created on')),
    deletionTimestamp: parsed(find(fields, 'Status'), (value) => {
      const [isTerminating, since] = /^Terminating \((?:lasts (\S+)\))?/.exec(value) ?? [];
      return isTerminating && (timeOf(since) ?? UNKNOWN_TIME);
    }),
    finalizers: parsed(find(fields, 'Finalizers'), (value) => value.match(/[^\s[\]]+/g) ?? undefined),
    ownerReferences: parsed(find(fields, 'Controlled By', 'Controllers'), (value) => {
      const [kind, name] = value.split('/');
      return [{ kind, name, controller: true }];
    }),
  };
}

/** The phase, unless `Terminating (lasts 5m)` stands in its place. */
export function phaseOf(fields: readonly Field[]): DraftValue {
  return parsed(find(fields, 'Status'), (value) => (/^[A-Z]\w+$/.test(value) ? value : undefined));
}

export function labelsOf(field: Field | undefined): DraftValue {
  const pairs = entriesOf(field).flatMap(([text, at]) =>
    Object.entries(labels(text) ?? {}).map(([key, value]) => [key, cited(value, at)] as const),
  );
  return cited(orNone(Object.fromEntries(pairs)), field);
}

// Written `key: value`, or `key=value` before 1.12. A long value goes below its key, indented.
export function annotationsOf(field: Field | undefined): DraftValue {
  const annotations = new Map<string, { parts: string[]; fields: Field[] }>();
  let current: { parts: string[]; fields: Field[] } | undefined;
  const column = field ? field.rows[0]!.text.trimEnd().length - field.value.length : 0;
  const mayOpen = (at: Field): boolean => at === field || indentOf(at.rows[0]!.text) !== column + 2;
  for (const [text, at] of entriesOf(field)) {
    const [head, key] = (mayOpen(at) && /^([\w./-]+)(?:: |:$|=)/.exec(text)) || [];
    if (key) annotations.set(key, (current = { parts: [], fields: [] }));
    current?.parts.push(text.slice(head?.length ?? 0));
    current?.fields.push(at);
  }
  const entries = [...annotations].map(
    ([key, { parts, fields }]) => [key, citedAll(parts.join('\n').trim(), fields)] as const,
  );
  return cited(orNone(Object.fromEntries(entries)), field);
}

export const DATE = String.raw`[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4} [\d:]{8} [+-]\d{4}`;
const CONDITION_ROW = new RegExp(
  String.raw`^([\w./-]+)\s+(True|False|Unknown)(?:\s+(${DATE}))?(?:\s+(${DATE}))?(?:\s+(.*))?$`,
);
// The reason may be blank, and a message's first word is no reason.
const REASON = /^[A-Z]\w*(?=\s{2}|\t|$)|^[A-Z]+[a-z\d]+[A-Z]\w*/;

const HOLDS_NO_CONDITIONS = /^(?:Annotations|Pod Template)$/;

/** The rows of a Conditions table. They are told by their shape, since grep may have taken the heading away. */
export function conditionsOf(fields: readonly Field[]): DraftValue {
  const gates = new Set(find(fields, 'Readiness Gates')?.children);
  const conditions = flattened(fields.filter(({ key }) => !HOLDS_NO_CONDITIONS.test(key))).flatMap((field) => {
    const [, type, status, first, second, rest = ''] = CONDITION_ROW.exec(lineOf(field)) ?? [];
    if (!type || gates.has(field)) return [];
    const reason = REASON.exec(rest)?.[0];
    const message = rest.slice(reason?.length).trim() || undefined;
    const times = { lastHeartbeatTime: second && timeOf(first), lastTransitionTime: timeOf(second ?? first) };
    return [cited({ type, status, ...times, reason, message }, field)];
  });
  return conditions.length > 0 ? conditions : undefined;
}

/** `key=value:Effect`, as a taint or the start of a toleration is written. */
export function taintOf(text: string): DraftObject {
  const [, key, value, effect] = /^(?!op=)([^\s=:]*)(?:=([^\s:]*))?(?::(\w+))?/.exec(text) ?? [];
  return { key: key || undefined, value, effect };
}

export function listOf(field: Field | undefined, read: (text: string) => DraftValue): DraftValue {
  return cited(
    entriesOf(field).map(([text, at]) => cited(read(text), at)),
    field,
  );
}

export function identityOf(fields: readonly Field[]): DraftObject {
  return { name: textOf(find(fields, 'Name')), namespace: textOf(find(fields, 'Namespace')) };
}
