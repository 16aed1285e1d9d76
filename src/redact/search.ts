// Applies every rule to a text, under all its escaping and encoding.
import { base64Edit, base64Runs } from './base64.ts';
import { certificateEdits, pemBlocks, type RewrittenCertificates } from './certificates.ts';
import { assignedCredentials } from './credentials/assignments.ts';
import { encodedValues, secretValues } from './credentials/objects.ts';
import { printedCredentials } from './credentials/printed.ts';
import { credentialsBySyntax, selfEvidentCredentials } from './credentials/shapes.ts';
import { applyEdits, removal, REMOVED, type Edit } from './edits.ts';
import { layersOf, type DecodedText } from './escapes.ts';
import { withoutLinePrefixes } from './line-prefixes.ts';
import type { Marks, MarksMemory } from './marks.ts';
import { Sieve, type Sifted } from './sieve.ts';

export interface Search {
  sieve: Sieve;
  memory?: MarksMemory;
  /** For a text that is in `memory`. It never learns the patterns of credentials, and so does not stop for them. */
  sieveForRecalled?: Sieve;
  /** A bundle holds the same few hundred certificates many times over. */
  certificates?: RewrittenCertificates;
  /** What else to change in a plain text, besides the credentials that rules find. */
  editsOf?(plain: Sifted): Edit[];
  /** Told each credential that only its surroundings give away. */
  onCredential?(value: string): void;
}

export const ONLY_CREDENTIALS: Search = { sieve: new Sieve() };

const MOST_ENCODINGS = 5;
// What `oc` leaves of a Secret, in base64: certificates, and the length of everything else.
const HARMLESS = /^\d+ bytes long$|^(?:-----BEGIN CERTIFICATE-----[\w+/=\s]+-----END CERTIFICATE-----\s*)+$/;

/** The one filter for whatever leaves the program: reports, copies, collections and answers to an assistant. */
export function withoutCredentialsInText(text: string): string {
  return applyEdits(text, findEdits(text, ONLY_CREDENTIALS));
}

export function findEdits(text: string, search: Search, depth = 0): Edit[] {
  if (depth > MOST_ENCODINGS) return [removal(0, text.length)];
  const { memory, certificates } = search;
  const key = memory?.keyOf(text);
  const recalled = key === undefined ? undefined : memory?.get(key);
  const layers = layersOf(((recalled && search.sieveForRecalled) ?? search.sieve).sift(text));
  const { sifted: plain, toWritten } = layers.at(-1)!;
  const marks = recalled ?? marksIn(layers, search);
  if (key !== undefined) memory?.set(key, marks);
  const inside = (decoded: string): Edit[] => findEdits(decoded, search, depth + 1);
  const redact = (name: string): string => applyEdits(name, inside(name));
  const inPlain = [
    ...marks.blocks.flatMap(({ isPrivate, body }) =>
      isPrivate ? body : certificateEdits(plain.text, body, redact, certificates),
    ),
    ...marks.runs.flatMap((run) => base64Edit(plain.text, run, inside) ?? []),
    ...(search.editsOf?.(plain) ?? []),
  ];
  return [...marks.credentials, ...inPlain.map(toWritten)].filter(
    ({ start, end }) => text.slice(start, end) !== REMOVED,
  );
}

function marksIn(layers: readonly DecodedText[], search: Search): Marks {
  const { sifted: plain, toWritten } = layers.at(-1)!;
  const credentials = [
    ...layers.flatMap((layer) => markedCredentials(layer, layer === layers[0], layer.sifted === plain, search)),
    ...layers.flatMap(withoutLinePrefixes).flatMap((layer) => markedCredentials(layer, false, true, search)),
    ...selfEvidentCredentials(plain).map(toWritten),
  ];
  const blocks = pemBlocks(plain);
  const pemLines = new Set(blocks.flatMap(({ body }) => body.map(({ start }) => start)));
  return { credentials, blocks, runs: base64Runs(plain.text, pemLines) };
}

// Both the written and the unescaped text are searched. Unescaping shows the keys in `{\"password\":…}`, but it also
// makes the `\"` or `%20` inside a value look like that value's end.
function markedCredentials(
  { sifted, toWritten }: DecodedText,
  isWritten: boolean,
  isPlain: boolean,
  search: Search,
): Edit[] {
  const { text } = sifted;
  const inline =
    isWritten || isPlain ? [...assignedCredentials(sifted, isWritten), ...credentialsBySyntax(sifted)] : [];
  const printed = isPlain ? [...printedCredentials(sifted), ...encodedValues(sifted)] : [];
  const edits = [...secretValues(sifted), ...inline, ...printed].filter(
    ({ start, end }) => !HARMLESS.test(Buffer.from(text.slice(start, end), 'base64').toString()),
  );
  for (const { start, end } of edits) search.onCredential?.(text.slice(start, end));
  return edits.map(toWritten);
}
