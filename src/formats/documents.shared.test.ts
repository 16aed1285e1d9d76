import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import yaml from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { lacksShared, sharedSet } from '../../test/support/shared-data.js';
import { readDocuments } from './documents.ts';

const SETS = ['mg-aws', 'mg-gcp-ovn', 'mg-metal', 'sb-small', 'sb-velero'];

function filesOf(set: string, suffix: RegExp) {
  return readdirSync(sharedSet(set), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && suffix.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name));
}

describe.skipIf(lacksShared)('real documents (needs ../shared)', () => {
  test.each(SETS)('every YAML file of %s reads as js-yaml reads it', (set) => {
    const files = filesOf(set, /\.ya?ml$/);
    const differing = files.filter((file) => {
      // js-yaml takes a redaction for an alias.
      const content = Buffer.from(readFileSync(file, 'utf8').replaceAll('***HIDDEN***', 'HIDDEN'));
      const documents = readDocuments(content, { onProblem: (reason) => expect.fail(`${file}: ${reason}`) });
      const expected = yaml.loadAll(content.toString(), null, { schema: yaml.CORE_SCHEMA, json: true });
      return !isDeepStrictEqual(
        documents.map(({ value }) => value),
        expected.filter((value) => value !== null),
      );
    });
    expect(files).not.toEqual([]);
    expect(differing).toEqual([]);
  });
});
