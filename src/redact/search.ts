// Applies every rule to a text, under all its escaping and encoding.
import { base64Edits } from './base64.ts';
import { certificateEdits } from './certificates.ts';
import { assignedCredentials } from './credentials/assignments.ts';
import { encodedValues, secretValues } from './credentials/objects.ts';
import { pemBlocks } from './credentials/pem.ts';
import { printedCredentials } from './credentials/printed.ts';
import { credentialsBySyntax, selfEvidentCredentials } from './credentials/shapes.ts';
import { applyEdits, removal, REMOVED, type Edit } from './edits.ts';
import { layersOf, type DecodedText } from './escapes.ts';
import { withoutLinePrefixes } from './line-prefixes.ts';

export interface Search {
  /** What else to change in a plain text, besides the credentials that rules find. */
  editsOf?(plain: string): Edit[];
  /** Told each credential that only its surroundings give away. */
  onCredential?(value: string): void;
}

const MOST_ENCODINGS = 5;
// What `oc` leaves of a Secret, in base64: certificates, and the length of everything else.
const HARMLESS = /^\d+ bytes long$|^(?:-----BEGIN CERTIFICATE-----[\w+/=\s]+-----END CERTIFICATE-----\s*)+$/;

/** The one filter for whatever leaves the program: reports, copies, collections and answers to an assistant. */
export function withoutCredentialsInText(text: string): string {
  return applyEdits(text, findEdits(text));
}

export function findEdits(text: string, search: Search = {}, depth = 0): Edit[] {
  if (depth > MOST_ENCODINGS) return [removal(0, text.length)];
  const layers = layersOf(text);
  const plain = layers.at(-1)!;
  const inside = (decoded: string): Edit[] => findEdits(decoded, search, depth + 1);
  const inPlain = [
    ...selfEvidentCredentials(plain.text),
    ...encodedEdits(plain.text, inside),
    ...(search.editsOf?.(plain.text) ?? []),
  ];
  const marked = [
    ...layers.flatMap((layer) => markedCredentials(layer, layer === layers[0], layer === plain, search)),
    ...layers.flatMap(withoutLinePrefixes).flatMap((layer) => markedCredentials(layer, false, true, search)),
  ];
  return [...marked, ...inPlain.map(plain.toWritten)].filter(({ start, end }) => text.slice(start, end) !== REMOVED);
}

// Unescaping shows structure, but also makes a quote or a space inside a value look like its end. So both are searched.
function markedCredentials(
  { text, toWritten }: DecodedText,
  isWritten: boolean,
  isPlain: boolean,
  search: Search,
): Edit[] {
  const inline = isWritten || isPlain ? [...assignedCredentials(text, isWritten), ...credentialsBySyntax(text)] : [];
  const printed = isPlain ? [...printedCredentials(text), ...encodedValues(text)] : [];
  const edits = [...secretValues(text), ...inline, ...printed].filter(
    ({ start, end }) => !HARMLESS.test(Buffer.from(text.slice(start, end), 'base64').toString()),
  );
  for (const { start, end } of edits) search.onCredential?.(text.slice(start, end));
  return edits.map(toWritten);
}

function encodedEdits(text: string, inside: (decoded: string) => Edit[]): Edit[] {
  const blocks = pemBlocks(text);
  const redact = (name: string): string => applyEdits(name, inside(name));
  const pemLines = new Set(blocks.flatMap(({ body }) => body.map(({ start }) => start)));
  return [
    ...blocks.flatMap(({ isPrivate, body }) => (isPrivate ? body : certificateEdits(text, body, redact))),
    ...base64Edits(text, inside, pemLines),
  ];
}
