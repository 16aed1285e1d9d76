import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { faultline, ROOT } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { lacksPrograms } from '../support/programs.ts';
import { lacksShared, plantedCase } from '../support/shared-data.js';

const PACKERS = {
  tar: 'tar cf "$0" -T -',
  'tar.gz': 'tar c -T - | gzip -1 >"$0"',
  'tar.xz': 'tar c -T - | xz -0 >"$0"',
  'tar.zst': 'tar c -T - | zstd -q -o "$0"',
  zip: 'zip -q -1 "$0" -@',
};

async function reportOn(input: string, workers: number) {
  const { inputs, ...report } = JSON.parse(
    (await faultline(['analyze', input, '--format', 'json', '--workers', String(workers)])).stdout,
  );
  expect(inputs).toEqual([input]);
  return report;
}

/** Each packing gets another order of entries and another number of workers. */
async function expectSameInEveryPacking(folder: string) {
  const expected = await reportOn(folder, 0);
  expect(expected.verdict).toBe('fault');
  expect(await reportOn(folder, 3)).toEqual(expected);
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) =>
    statSync(join(folder, file)).isFile(),
  );
  for (const [index, [suffix, command]] of Object.entries(PACKERS).entries()) {
    const place = (file: string) => Math.sin(files.indexOf(file) * (index + 1));
    const order =
      index === 0
        ? files.toSorted().reverse()
        : files
            .map((file) => [place(file), file] as const)
            .sort(([a], [b]) => a - b)
            .map(([, file]) => file);
    const archive = join(tempFolder(), `gather.${suffix}`);
    execFileSync('sh', ['-c', command, archive], { cwd: folder, input: order.join('\n') });
    expect({ suffix, ...(await reportOn(archive, index % 3)) }).toEqual({ suffix, ...expected });
  }
}

describe.skipIf(lacksPrograms('tar', 'xz', 'zstd', 'zip'))(
  'a folder and each kind of archive give the same report',
  () => {
    test('for the sample', () => expectSameInEveryPacking(join(ROOT, 'samples/must-gather')));
    test.skipIf(lacksShared)('for a real gather (needs ../shared)', { timeout: 600_000 }, () =>
      expectSameInEveryPacking(join(plantedCase('service-vip'), 'input')),
    );
  },
);
