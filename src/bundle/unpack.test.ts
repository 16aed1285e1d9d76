import { readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { logLines, readInput, tarOf, tempFile } from '../../test/support/archives.ts';
import { tempFolder } from '../../test/support/files.ts';
import { UsageError } from '../model/errors.ts';
import { unpack } from './unpack.ts';

async function unpackInto(folder: string, members: Parameters<typeof tarOf>[0]) {
  const refused: string[] = [];
  const input = tempFile('a.tar', tarOf(members));
  const written = await unpack(input, folder, { onProblem: ({ file }) => refused.push(file) });
  return { input, written, refused };
}

test('the folder reads as the archive does, and only its user may read it', async () => {
  const folder = join(tempFolder(), 'new/copy');
  const members = { 'a/b.log': logLines(90_000), 'c.log.gz': gzipSync('c\n'), 'in.tar': tarOf({ timestamp: '' }) };
  const { input, written } = await unpackInto(folder, members);
  expect(written).toBe(3);
  expect(await readInput(folder)).toEqual(await readInput(input));
  expect(statSync(join(folder, 'a/b.log')).mode & 0o077).toBe(0);
});

test('neither names, nor links in the archive, nor links already in the folder lead outside', async () => {
  const [parent, outside] = [tempFolder({ 'copy/kept': '' }), tempFolder()];
  symlinkSync(outside, join(parent, 'copy/old'));
  symlinkSync(join(outside, 'file'), join(parent, 'copy/file'));
  const members = { '../up': 'a', link: { symlink: outside }, 'link/x': 'b', 'old/y': 'c', file: 'd' };
  const { refused } = await unpackInto(join(parent, 'copy'), members);
  expect(readdirSync(outside)).toEqual([]);
  expect(readdirSync(parent)).toEqual(['copy']);
  expect(refused).toEqual(['old/y', 'file', 'link']);
});

test('a name that cannot be written is a problem, and the rest is unpacked', async () => {
  const long = 'n'.repeat(300);
  const { written, refused } = await unpackInto(tempFolder(), { a: 'file', 'a/b': 'under a file', [long]: '', z: '' });
  expect({ written, refused }).toEqual({ written: 2, refused: ['a/b', long] });
});

test('a folder that cannot be made is a usage error', async () => {
  await expect(unpackInto(join(tempFile('file', ''), 'copy'), { a: '' })).rejects.toThrow(UsageError);
});
