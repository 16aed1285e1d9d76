// The form that `oc describe` gives to kinds it has no describer for, operators and machines among them.
import { goText } from '../../formats/go-values.ts';
import { isObject, objectAt, type JsonObject } from '../../model/json.ts';
import { entriesAt, textAt } from '../fields.ts';
import { writeIdentity, writeMetadata, type DescribeSheet } from './sheet.ts';

const ACRONYMS = ['API', 'URL', 'UID', 'OSB', 'GUID'];
const WORD = /[A-Z]+(?![a-z])|[A-Z]?[a-z]+|-+/g;

export function describeAnything(sheet: DescribeSheet, object: JsonObject): void {
  writeIdentity(sheet, object);
  writeMetadata(sheet, object);
  const shownAbove = ['name', 'namespace', 'labels', 'annotations'];
  const metadata = Object.entries(objectAt(object, 'metadata')).filter(([key]) => !shownAbove.includes(key));
  writeFields(sheet, { ...object, metadata: Object.fromEntries(metadata) });
}

function writeFields(sheet: DescribeSheet, object: JsonObject): void {
  for (const key of Object.keys(object).sort()) {
    const value = object[key];
    if (isObject(value)) writeFields(sheet.section(labelOf(key)), value);
    else if (!Array.isArray(value)) sheet.field(labelOf(key), goText(value));
    else {
      const inner = sheet.section(labelOf(key));
      for (const item of value) {
        if (isObject(item)) writeFields(inner, item);
        else inner.row(goText(item));
      }
    }
  }
}

/** `lastTransitionTime` becomes `Last Transition Time`; a key that is no plain name stays as it is. */
function labelOf(key: string): string {
  if (/[^A-Za-z-]/.test(key)) return key;
  const words = key.match(WORD) ?? [];
  return words
    .map((word) =>
      ACRONYMS.includes(word.toUpperCase())
        ? word.toUpperCase()
        : word.replace(/^./, (initial) => initial.toUpperCase()),
    )
    .join(' ');
}

export function describeConfigMap(sheet: DescribeSheet, configMap: JsonObject): void {
  writeIdentity(sheet, configMap);
  writeMetadata(sheet, configMap);
  sheet.row('\nData\n====');
  for (const [key, value] of entriesAt(configMap, 'data')) sheet.row(`${key}:\n----\n${value}\n`);
  sheet.row('\nBinaryData\n====');
  for (const [key, value] of entriesAt(configMap, 'binaryData'))
    sheet.row(`${key}: ${Buffer.byteLength(value, 'base64')} bytes`);
  sheet.row('');
}

/** Like `oc`, it shows sizes and not values. */
export function describeSecret(sheet: DescribeSheet, secret: JsonObject): void {
  writeIdentity(sheet, secret);
  writeMetadata(sheet, secret);
  sheet.row('');
  sheet.field('Type', textAt(secret, 'type'));
  sheet.row('\nData\n====');
  for (const [key, value] of entriesAt(secret, 'data')) sheet.field(key, `${Buffer.byteLength(value, 'base64')} bytes`);
}
