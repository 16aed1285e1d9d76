import { execFileSync } from 'node:child_process';
import { linkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { fc, runs } from '../../test/support/property.ts';
import {
  ARCHIVE_KINDS,
  archiveOf,
  compress,
  logLines,
  readInput,
  tarOf,
  tempFile,
  zipOf,
} from '../../test/support/archives.ts';
import { tempFolder } from '../../test/support/files.ts';
import { lacksPrograms } from '../../test/support/programs.ts';

const ROOT = `gather/registry-example-sha256-${'0a'.repeat(40)}`;
const LOGS = `${ROOT}/namespaces/shop/pods/web-0/app/app/logs`;
const GATHER = {
  [`${LOGS}/current.log`]: logLines(120_000),
  [`${LOGS}/previous.log`]: '',
  [`${LOGS}/rotated/0.log.20240501-101500.gz`]: gzipSync(logLines(50, 'old')),
  [`${ROOT}/namespaces/shop/core/événements.yaml`]: 'items: []\n',
  'gather/timestamp': '2024-05-01 10:15:00 +0000 UTC\n',
};
const THREE = { 'a.log': logLines(300, 'a'), 'b.log': logLines(40_000, 'b'), 'c.log': logLines(300, 'c') };
const read = (name: string, bytes: Buffer) => readInput(tempFile(name, bytes));
const cut = (bytes: Buffer, share: number) => bytes.subarray(0, Math.floor(bytes.length * share));

describe.skipIf(lacksPrograms('xz', 'zstd', 'zip', 'tar'))('archives', () => {
  describe.each(ARCHIVE_KINDS)('%s', (kind) => {
    test('gives what the folder gives, whatever it is called', async () => {
      expect(await read('download', await archiveOf(kind, GATHER))).toEqual(await readInput(tempFolder(GATHER)));
    });

    test('is entered inside one of its own kind', async () => {
      const outer = await archiveOf(kind, { inner: await archiveOf(kind, THREE), last: 'z' });
      const { texts, problems } = await read('outer', outer);
      expect(Object.keys(texts)).toEqual(['inner/a.log', 'inner/b.log', 'inner/c.log', 'last']);
      expect(texts['inner/b.log']).toBe(THREE['b.log']);
      expect(problems).toEqual([]);
    });

    test('delivers what precedes a cut, and names the place once', async () => {
      const { texts, problems } = await read('cut', cut(await archiveOf(kind, THREE), 0.6));
      expect(texts['a.log']).toBe(THREE['a.log']);
      expect(texts['b.log']!.length).toBeGreaterThan(THREE['b.log'].length * 0.4);
      expect(THREE['b.log'].startsWith(texts['b.log']!)).toBe(true);
      const reason =
        'the archive ends early, inside b.log. The 1 file before it was read. Download it again to include the rest.';
      expect(problems).toEqual([{ file: 'cut', reason }]);
    });

    test('skips what is not wanted', async () => {
      const input = tempFile('a', await archiveOf(kind, THREE));
      expect((await readInput(input, { wanted: (_, path) => path === 'c.log' })).texts).toEqual({
        'c.log': THREE['c.log'],
      });
    });

    test('gives back any files', async () => {
      const name = fc
        .array(fc.stringMatching(/^[a-z0-9é _-]{1,60}$/), { minLength: 1, maxLength: 5 })
        .map((parts) => parts.join('/'));
      const content = fc.uint8Array({ maxLength: 1500, size: 'max' }).map((bytes) => Buffer.from([0x20, ...bytes]));
      const property = fc.asyncProperty(fc.dictionary(name, content, { minKeys: 1 }), async (files) => {
        const { texts, problems } = await read('any', await archiveOf(kind, files));
        expect(Object.entries(texts)).toEqual(
          Object.entries(files).map(([path, bytes]) => [path, bytes.toString('latin1')]),
        );
        expect(problems).toEqual([]);
      });
      await fc.assert(property, runs(8));
    });

    test('loses nothing in silence, wherever it is cut, and survives any changed byte', async () => {
      const files = { 'a.log': logLines(60, 'a'), 'b.log': logLines(90, 'b'), 'c.log': logLines(30, 'c') };
      const whole = await archiveOf(kind, files);
      const property = fc.asyncProperty(fc.integer({ min: 300, max: whole.length - 1 }), async (at) => {
        const { texts, problems } = await read('cut', whole.subarray(0, at));
        expect(problems.length > 0 || JSON.stringify(texts) === JSON.stringify(files)).toBe(true);
        await expect(read('changed', Buffer.from(whole).fill(whole[at]! ^ 0x55, at, at + 1))).resolves.toBeDefined();
      });
      await fc.assert(property, runs(10));
    });
  });

  test.each(['gz', 'xz', 'zst'])(
    'a .%s log keeps its path, and all its concatenated streams are read',
    async (suffix) => {
      const parts = [logLines(30_000, 'first'), logLines(10, 'second')];
      const { texts, problems } = await read(
        `a.log.${suffix}`,
        Buffer.concat(parts.map((part) => compress(suffix, part))),
      );
      expect(texts).toEqual({ [`a.log.${suffix}`]: parts.join('') });
      expect(problems).toEqual([]);
    },
  );

  test.each([
    'tar --format=gnu -cf - .',
    'tar --format=pax -cf - .',
    'zip -qr - . | cat',
    'zip -qr0 - . | cat',
    'zip -qr -fz "$0/z" . && cat "$0/z.zip"',
  ])('reads what `%s` writes', async (command) => {
    const folder = tempFolder(GATHER);
    const bytes = execFileSync('sh', ['-c', command, tempFolder()], { cwd: folder, maxBuffer: Infinity });
    expect(await read('made', bytes)).toEqual(await readInput(folder));
  });

  test('counts a hard-linked file once', async () => {
    const folder = tempFolder({ 'a.log': 'a\n' });
    linkSync(join(folder, 'a.log'), join(folder, 'b.log'));
    const { texts, problems } = await read(
      'a.tar',
      execFileSync('tar', ['-cf', '-', './a.log', './b.log'], { cwd: folder }),
    );
    expect({ texts, problems }).toEqual({ texts: { 'a.log': 'a\n' }, problems: [] });
  });

  test('names an encrypted member of a zip', async () => {
    const bytes = execFileSync('zip', ['-q', '-P', 'word', '-', 'a.log'], { cwd: tempFolder(THREE) });
    expect((await read('a.zip', bytes)).problems).toEqual([
      { file: 'a.log', reason: expect.stringContaining('encrypted') },
    ]);
  });
});

test.each([
  { streamed: true, compress: true },
  { streamed: true, compress: false, zip64: true },
])('reads a zip whose sizes follow the data, with another inside: %o', async (options) => {
  const { texts, problems } = await read(
    'a.zip',
    await zipOf({ in: await zipOf(THREE, options), empty: '', z: 'z' }, options),
  );
  expect(texts).toEqual({
    'in/a.log': THREE['a.log'],
    'in/b.log': THREE['b.log'],
    'in/c.log': THREE['c.log'],
    empty: '',
    z: 'z',
  });
  expect(problems).toEqual([]);
});

test("a zip member's wrong checksum is named, and later members are read", async () => {
  const bytes = await zipOf({ 'a.log': 'original', 'b.log': 'b' }, { compress: false });
  bytes.write('modified', bytes.indexOf('original'));
  expect(await read('a.zip', bytes)).toMatchObject({
    texts: { 'b.log': 'b' },
    problems: [{ file: 'a.log', reason: expect.stringContaining('checksum is wrong') }],
  });
});

describe.each([20, 200_000])('a gzip of %i lines', (count) => {
  const text = logLines(count);
  const packed = gzipSync(text);

  test.each([
    { damage: 'stray bytes after it', bytes: Buffer.concat([packed, Buffer.from('error: connection lost\n')]) },
    { damage: 'a wrong checksum', bytes: Buffer.from(packed).fill(0, packed.length - 8, packed.length - 4) },
    { damage: 'no trailer', bytes: packed.subarray(0, -8) },
  ])('with $damage gives all its text and a problem', async ({ bytes }) => {
    const { texts, problems } = await read('a.gz', bytes);
    expect(texts['a.gz'] === text).toBe(true);
    expect(problems).toEqual([{ file: 'a.gz', reason: expect.stringContaining('before the break was read') }]);
  });
});

test('a broken member does not stop its archive, and a broken archive is not blamed on its member', async () => {
  const packed = gzipSync(THREE['b.log']);
  const brokenMember = await read('a.tar', tarOf({ 'b.gz': cut(packed, 0.5), z: 'z' }));
  expect(brokenMember).toMatchObject({ texts: { z: 'z' }, problems: [{ file: 'b.gz' }] });
  expect((await read('a.tar', cut(tarOf({ 'b.gz': packed }), 0.5))).problems).toMatchObject([{ file: 'a.tar' }]);
});

test.each([
  ['bzip2', 'BZh91AY&SY'],
  ['7z', '7z\xbc\xaf\x27\x1c'],
  ['RAR', 'Rar!\x1a\x07'],
])('a file packed with %s is named, not read as text', async (format, magic) => {
  const { texts, problems } = await read('gather', Buffer.from(magic, 'latin1'));
  expect({ texts, problems }).toEqual({
    texts: {},
    problems: [{ file: 'gather', reason: expect.stringContaining(format) }],
  });
});

test("members' names stay inside", async () => {
  const { texts } = await read('a.tar', tarOf({ '../../up': 'a', '/etc/root': 'b', './x//y/../z': 'c', '..': 'd' }));
  expect(texts).toEqual({ up: 'a', 'etc/root': 'b', 'x/y/z': 'c' });
});

test("an archive's links are judged like a folder's", async () => {
  const to = (symlink: string) => ({ symlink });
  const links = {
    'd/early': to('../real/a.log'),
    dir: to('real'),
    via: to('dir/a.log'),
    self: to('self'),
    up: to('..'),
  };
  const { texts, problems } = await read(
    'a.tar',
    tarOf({ ...links, gone: to('nothing'), out: to('../x'), 'real/a.log': 'a' }),
  );
  expect(texts).toEqual({ 'real/a.log': 'a' });
  expect(problems).toEqual([
    { file: 'gone', reason: expect.stringContaining('not there') },
    { file: 'out', reason: expect.stringContaining('leads out') },
  ]);
});
