import { execFileSync } from 'node:child_process';
import { readdirSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { logLines, readInput, tarOf, tempFile, zipOf } from '../../test/support/archives.ts';
import { tempFolder } from '../../test/support/files.ts';
import { UsageError } from '../model/errors.ts';
import { DEFAULT_LIMITS } from '../model/limits.ts';
import { readEntries } from './read.ts';

const LOG = 'namespaces/shop/pods/web-0/app/app/logs/current.log';
const WRITER = { namespace: 'shop', pod: 'web-0', container: 'app' };
const limits = (changes: object) => ({ limits: { ...DEFAULT_LIMITS, ...changes } });

afterEach(() => vi.restoreAllMocks());

describe('a folder', () => {
  test('is walked in order of name, with every byte of small and large files', async () => {
    const files = { 'a/b/empty': '', 'a/z.log': logLines(9000), 'b.log': 'x'.repeat(2 ** 16), 'c.log': 'c\n' };
    const { texts, problems } = await readInput(tempFolder(files));
    expect(Object.entries(texts)).toEqual(Object.entries(files));
    expect(problems).toEqual([]);
  });

  test('gives a place on disk and a size only for plain files, whatever the suffix says', async () => {
    const folder = realpathSync(tempFolder({ 'packed.log': gzipSync('one\n'), 'plain.gz': 'two\n' }));
    const seen = [];
    for await (const { path, diskPath, size } of readEntries(folder, { onProblem() {} }))
      seen.push({ path, diskPath, size });
    expect(seen).toEqual([{ path: 'packed.log' }, { path: 'plain.gz', diskPath: join(folder, 'plain.gz'), size: 4 }]);
  });

  test('counts a linked file once, ignores loops and pipes, and names links that dangle or lead out', async () => {
    const folder = tempFolder({ 'real/a.log': 'a\n' });
    const links = {
      again: 'real',
      'b.log': 'real/a.log',
      self: 'self',
      up: '..',
      gone: 'nothing',
      out: tempFile('x', 'x'),
    };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));
    execFileSync('mkfifo', [join(folder, 'pipe')]);
    const { texts, problems } = await readInput(folder);
    expect(texts).toEqual({ 'real/a.log': 'a\n' });
    expect(problems).toEqual([
      { file: 'gone', reason: expect.stringContaining('not there') },
      { file: 'out', reason: expect.stringContaining('leads out of the input') },
    ]);
  });

  test('names a file that cannot be opened, and does not open an unwanted one', async () => {
    const folder = tempFolder({ 'a.log': '', 'b.log': '', 'c.log': '', 'd.log': '' });
    // Removed after the folder was listed: unlike a lack of permission, this stops root too.
    const wanted = (_: unknown, path: string) => {
      if (path === 'b.log' || path === 'c.log') rmSync(join(folder, path));
      return path !== 'c.log';
    };
    const { texts, problems } = await readInput(folder, { wanted });
    expect(Object.keys(texts)).toEqual(['a.log', 'd.log']);
    expect(problems).toEqual([{ file: 'b.log', reason: 'the file cannot be read (no such file or directory).' }]);
  });

  test('enters archives to find what is wanted', async () => {
    const folder = tempFolder({ 'g.tar': gzipSync(tarOf({ [LOG]: 'in\n', 'notes.txt': 'no\n' })), 'a.txt': 'no\n' });
    const { texts } = await readInput(folder, { wanted: ({ content }) => content === 'log' });
    expect(texts).toEqual({ [`g.tar/${LOG}`]: 'in\n' });
  });

  test("leaves a gather's Insights archive closed, unless it is the input or every archive is asked for", async () => {
    const path = 'insights-data/old.tar.gz';
    const folder = tempFolder({ [path]: gzipSync(tarOf({ 'config/node/a.json': '{}' })) });
    expect((await readInput(folder)).origins).toEqual({ [path]: { layout: 'must-gather', content: 'other' } });
    expect((await readInput(join(folder, path))).origins).toMatchObject({ 'config/node/a.json': { kind: 'Node' } });
    expect((await readInput(folder, { enterEveryArchive: true })).texts).toEqual({
      [`${path}/config/node/a.json`]: '{}',
    });
  });

  test.skipIf(process.platform !== 'linux')('leaves nothing open when the consumer stops early', async () => {
    const folder = tempFolder({ 'a.tgz': gzipSync(tarOf({ 'a.log': logLines(200_000), 'b.log': '' })) });
    const open = readdirSync('/proc/self/fd').length;
    for await (const entry of readEntries(folder, { onProblem() {} })) if (await entry.read(Buffer.alloc(9))) break;
    expect(readdirSync('/proc/self/fd')).toHaveLength(open);
  });
});

describe('an input', () => {
  test('that is a part of a gather, or a link to one, keeps its origin', async () => {
    const folder = tempFolder({ [LOG]: 'a\n' });
    symlinkSync(join(folder, LOG), join(folder, 'link'));
    expect((await readInput(join(folder, LOG))).origins).toMatchObject({ 'current.log': WRITER });
    expect((await readInput(join(folder, 'link'))).origins).toMatchObject({ link: WRITER });
    expect((await readInput(join(folder, LOG, '../..'))).origins).toMatchObject({ 'logs/current.log': WRITER });
  });

  test('that is missing is a usage error', async () => {
    await expect(readInput('no/such')).rejects.toEqual(new UsageError('no/such: no such file or directory.'));
  });

  test('may be a pipe', async () => {
    const pipe = join(tempFolder(), 'pipe');
    execFileSync('mkfifo', [pipe]);
    const [{ texts }] = await Promise.all([readInput(pipe), writeFile(pipe, gzipSync('a\n'))]);
    expect(texts).toEqual({ pipe: 'a\n' });
  });

  test('may be standard input, as text or as an archive that arrives byte by byte', async () => {
    const pipeIn = (bytes: Buffer) => {
      const stdin = Readable.from([...bytes].map((byte) => Buffer.of(byte)));
      vi.spyOn(process, 'stdin', 'get').mockReturnValue(stdin as typeof process.stdin);
      return readInput('-');
    };
    const files = { 'a.log': logLines(200), 'b.log': 'b\n' };
    expect(await pipeIn(Buffer.from('a\n'))).toMatchObject({
      texts: { '-': 'a\n' },
      origins: { '-': { content: 'text' } },
    });
    expect((await pipeIn(await zipOf(files, { streamed: true }))).texts).toEqual(files);
    expect((await pipeIn(gzipSync(tarOf(files)))).texts).toEqual(files);
  });

  test('reports progress up to its packed size', async () => {
    const packed = gzipSync(tarOf({ 'a.log': logLines(200_000) }));
    const onProgress = vi.fn<() => void>();
    await readInput(tempFile('a.tgz', packed), { onProgress });
    expect(onProgress).toHaveBeenLastCalledWith(packed.length, packed.length);
  });
});

describe('limits', () => {
  const files = { a: logLines(100), b: logLines(100), c: logLines(100) };

  test.each([
    { limit: 'entries', value: 2 },
    { limit: 'expandedBytes', value: 5000 },
  ])('passing $limit is refused, in a folder and in an archive', async ({ limit, value }) => {
    for (const input of [tempFolder(files), tempFile('a.tgz', gzipSync(tarOf(files)))]) {
      const onProblem = vi.fn<() => void>();
      const reading = readInput(input, { ...limits({ [limit]: value }), onProblem });
      await expect(reading).rejects.toThrow(UsageError);
      await expect(reading).rejects.toThrow(`--limit ${limit}=`);
      expect(onProblem).not.toHaveBeenCalled();
    }
  });

  test('a file that expands beyond the ratio is refused long before its end', async () => {
    const member = gzipSync(Buffer.alloc(2 ** 24));
    const input = tempFile('zeros.gz', gzipSync(Buffer.concat(Array(1000).fill(member))));
    const buffer = Buffer.alloc(2 ** 24);
    let buffers = 0;
    const drain = async () => {
      for await (const entry of readEntries(input, { onProblem() {} })) while (await entry.read(buffer)) buffers++;
    };
    await expect(drain()).rejects.toThrow('--limit expansionRatio=');
    expect(buffers).toBeLessThan(20);
  });

  test('an archive that lies too deep is named, and the rest is read', async () => {
    const input = tempFile('1.tar', tarOf({ '2.tar': tarOf({ '3.tar': tarOf({ deep: 'x' }), kept: 'y' }) }));
    const { texts, problems } = await readInput(input, limits({ archiveDepth: 2 }));
    expect(texts).toEqual({ '2.tar/kept': 'y' });
    expect(problems).toEqual([{ file: '2.tar/3.tar', reason: expect.stringContaining('--limit archiveDepth=3') }]);
  });
});
