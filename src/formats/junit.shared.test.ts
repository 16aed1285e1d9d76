import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { lacksShared, sharedSet } from '../../test/support/shared-data.js';
import { readJunit } from './junit.ts';

describe.skipIf(lacksShared)('real reports (needs ../shared)', () => {
  test.each(['prow-4.18', 'prow-4.22', 'prow-aggregated'])('%s is read whole, with verbatim citations', (set) => {
    const paths = readdirSync(sharedSet(set), { recursive: true, encoding: 'utf8' });
    const reports = paths.filter((path) => path.endsWith('.xml'));
    expect(reports).not.toEqual([]);
    for (const path of reports) {
      const xml = readFileSync(join(sharedSet(set), path), 'utf8');
      const tests = readJunit(xml, { onProblem: (reason) => expect.fail(reason) });
      const lines = xml.split('\n');
      const failing = tests.filter(({ output }) => output.length > 0);
      const cited = failing.flatMap(({ at, output }) => [at, ...output[0]!.lines, ...output.at(-1)!.lines]);
      expect(failing.length > 0).toBe(xml.includes('<failure'));
      expect(cited.filter(({ line, text }) => !lines[line - 1]!.includes(text))).toEqual([]);
    }
  });
});
