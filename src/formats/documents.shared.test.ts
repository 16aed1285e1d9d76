import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import yaml from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { leavesOf } from '../../test/support/leaves.ts';
import { lacksShared, sharedSet } from '../../test/support/shared-data.js';
import { readDocuments } from './documents.ts';

const SETS = ['mg-aws', 'mg-gcp-ovn', 'mg-metal', 'sb-small', 'sb-velero'];

function filesOf(set: string, suffix: RegExp) {
  const files = readdirSync(sharedSet(set), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && suffix.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name));
  expect(files).not.toEqual([]);
  return files;
}

function read(file: string, content: Buffer) {
  return readDocuments(content, { onProblem: (reason) => expect.fail(`${file}: ${reason}`) });
}

// js-yaml takes a redaction for an alias, so it is given a plain word in its place.
function readWithLibrary(text: string) {
  const options = { schema: yaml.CORE_SCHEMA, json: true };
  const documents = yaml.loadAll(text.replaceAll('***HIDDEN***', 'rEdAcTeD'), null, options).filter((v) => v !== null);
  if (!text.includes('***HIDDEN***')) return documents;
  return JSON.parse(JSON.stringify(documents).replaceAll('rEdAcTeD', '***HIDDEN***'));
}

function miscitedIn(file: string) {
  const content = readFileSync(file);
  const physical = content.toString().split('\n');
  return read(file, content).flatMap((document) =>
    leavesOf(document.value)
      .filter((_, index) => index % 50 === 7)
      .filter(([path, value]) => {
        const lines = document.linesAt(path);
        const cited = lines.map(({ text }) => text).join('\n');
        const words = value.match(/[A-Za-z\d]+/g) ?? [];
        const isVerbatim = lines.every(({ line, text }) => physical[line - 1]!.includes(text));
        return !isVerbatim || !cited.includes(words[0] ?? '') || !cited.includes(words.at(-1) ?? '');
      })
      .map(([path]) => `${file}: ${path.join('.')}`),
  );
}

describe.skipIf(lacksShared)('real documents (needs ../shared)', () => {
  test.each(SETS)('every YAML file of %s reads as js-yaml reads it', (set) => {
    const differing = filesOf(set, /\.ya?ml$/).filter((file) => {
      const content = readFileSync(file);
      const values = read(file, content).map(({ value }) => value);
      return !isDeepStrictEqual(values, readWithLibrary(content.toString()));
    });
    expect(differing).toEqual([]);
  });

  test.each(['mg-metal', 'sb-velero', 'insights-sample'])('values of %s are cited where they stand', (set) => {
    expect(filesOf(set, /\.(?:yaml|json)$/).flatMap(miscitedIn)).toEqual([]);
  });
});
