// Helpers for the patterns of signals.
import type { Signal } from '../../model/signal.ts';

/**
 * A pattern for a key, up to the start of its value. It fits both ways in which Kubernetes writes a message:
 * `"Probe failed" err="…" pod="a/b"`, and with --logging-format=json `{"msg":"Probe failed","err":"…"}`.
 */
export function keyed(key: string): string {
  return String.raw`\b${key}(?:=|": ?)"?`;
}

/** The same, after the end of a message and any other keys, whose order differs between the two. */
export function thenKeyed(key: string): string {
  return `".{0,2000}?${keyed(key)}`;
}

export type Formed<Form extends string> = { form: Form; node?: string; detail?: string };

/**
 * For a signal with several kinds of wording: the first pattern that matches sets the field `form`. A pattern may
 * capture `node` and `detail`. A message that matches `unless` is rejected.
 */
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
