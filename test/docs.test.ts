import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BIN, ROOT, run } from './support/cli.ts';
import { tempFolder } from './support/files.ts';

const PAGES = [
  'README.md',
  ...readdirSync('docs')
    .filter((file) => file.endsWith('.md'))
    .map((file) => `docs/${file}`),
];
// These run until they are stopped; their own suites cover them.
const NEVER_ENDS = /\b(?:serve|mcp|watch)\b/;

/** Each `$ command` in a console block that uses the samples, with the output shown under it. */
function examplesIn(text: string) {
  const blocks = [...text.matchAll(/^```console\n([^]*?)^```/gm)]
    .map(([, block]) => block!)
    .filter((block) => block.includes('samples/'));
  return blocks
    .flatMap((block) => block.split(/^\$ /m).slice(1))
    .map((example) => {
      const [command = '', ...shown] = example
        .replace(/\\\n\s*/g, '')
        .trimEnd()
        .split('\n');
      return { command, shown };
    })
    .filter(({ command }) => command.startsWith('faultline ') && !NEVER_ENDS.test(command));
}

describe.each(PAGES)('%s', (page) => {
  const text = readFileSync(page, 'utf8');

  test('links only to files that exist', () => {
    const targets = [...text.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => target!);
    expect(targets.filter((target) => !existsSync(join(dirname(page), target)))).toEqual([]);
  });

  test.runIf(examplesIn(text).length > 0)(
    'shows what its commands print; `…` stands for what is left out',
    async () => {
      const home = tempFolder();
      symlinkSync(join(ROOT, 'samples'), join(home, 'samples'));
      writeFileSync(join(home, 'faultline'), `#!/bin/sh\nexec '${process.execPath}' '${BIN}' "$@"\n`, { mode: 0o755 });
      const env = {
        PATH: `${home}:${process.env.PATH}`,
        HOME: home,
        XDG_CONFIG_HOME: home,
        XDG_CACHE_HOME: home,
        XDG_DATA_HOME: home,
        XDG_STATE_HOME: home,
      };
      for (const { command, shown } of examplesIn(text)) {
        const { status, stdout } = await run('sh', ['-c', `{ ${command}\n} 2>&1`], { cwd: home, env });
        const missing = shown.filter((line) => !line.split('…').every((piece) => stdout.includes(piece.trim())));
        const failed = status === 2 && !shown.some((line) => /^(?:faultline|[eE]rror)\b/.test(line));
        expect({ command, missing, failed: failed && stdout }).toEqual({ command, missing: [], failed: false });
      }
    },
  );
});

test('the README lists every page', () => {
  const readme = readFileSync('README.md', 'utf8');
  expect(PAGES.slice(1).filter((page) => !readme.includes(`(${page})`))).toEqual([]);
});
