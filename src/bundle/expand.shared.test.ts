import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { lacksShared, SHARED, sharedSet } from '../../test/support/shared-data.js';
import { readAll } from './content.ts';
import { readEntries } from './read.ts';

describe.skipIf(lacksShared)('real bundles (needs ../shared)', () => {
  async function summary(input: string) {
    const lines: string[] = [];
    for await (const entry of readEntries(input, { onProblem: ({ reason }) => lines.push(reason) })) {
      const digest = createHash('sha1').update(await readAll(entry, 2 ** 28));
      lines.push(`${entry.path} ${JSON.stringify(entry.origin)} ${digest.digest('hex')}`);
    }
    return lines.sort();
  }

  test.each(['insights-sample', 'sb-small', 'mg-metal'])(
    '%s is the same packed, with at most one loose file',
    async (name) => {
      const unpacked = await summary(sharedSet(name));
      const packed = await summary(join(SHARED, `data/${name}.tar.xz`));
      expect(packed).toEqual(unpacked);
      expect(
        unpacked.filter((line) => !line.includes('"layout"') || line.includes('"loose","content":"text"')).length,
      ).toBeLessThan(2);
    },
    120_000,
  );
});
