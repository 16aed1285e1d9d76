// Kubernetes writes one message in two ways: `"Probe failed" err="…" pod="a/b"`, or with --logging-format=json
// `{"msg":"Probe failed","pod":{"name":"b","namespace":"a"},"err":"…"}`. The order of the keys differs too.
import type { Signal } from '../../model/signal.ts';

/** A pattern for a key, in either form, up to the start of its value. */
export function keyed(key: string): string {
  return String.raw`\b${key}(?:=|": ?)"?`;
}

/** The same, after the end of a message and any other keys. */
export function thenKeyed(key: string): string {
  return `".{0,2000}?${keyed(key)}`;
}

export type Formed<Form extends string> = { form: Form; node?: string; detail?: string };

/** The first form whose pattern matches names the match. A pattern may capture `node` and `detail`. */
export function forms<Form extends string>(
  wordings: readonly (readonly [Form, RegExp])[],
  unless?: RegExp,
): Pick<Signal<Formed<Form>>, 'patterns' | 'fields' | 'key'> {
  return {
    patterns: wordings.map(([, pattern]) => pattern),
    fields: ({ node, detail }, message) =>
      unless?.test(message)
        ? undefined
        : { form: wordings.find(([, pattern]) => pattern.test(message))![0], node, detail },
    key: ['form', 'node'],
  };
}
