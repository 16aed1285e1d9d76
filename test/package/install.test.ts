// Installs the package as users do, in empty folders outside the checkout.
// That needs npm's registry, so it runs as `npm run test:package` and not with the other tests.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { VERSION } from '../../src/model/version.ts';
import { ROOT, run } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { junit } from '../support/operators.ts';

const SAMPLE = join(ROOT, 'samples/must-gather');
const SLOW = 900_000;

async function succeed(cwd: string, program: string, ...args: string[]) {
  const { status, stdout, stderr } = await run(program, args, {
    cwd,
    env: { npm_config_prefer_offline: 'true', npm_config_audit: 'false' },
  });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} exited with ${status}:\n${stderr}`);
  return stdout;
}

/** The working tree as a repository of its own, so that building there cannot disturb the other suites' `dist/`. */
async function freshRepository() {
  const folder = tempFolder();
  const files = execFileSync('git', ['ls-files', '--cached', '--others', '--exclude-standard'], {
    cwd: ROOT,
    encoding: 'utf8',
  });
  for (const file of files.split('\n').filter((name) => name && existsSync(join(ROOT, name))))
    cpSync(join(ROOT, file), join(folder, file));
  await succeed(
    folder,
    'sh',
    '-c',
    'git init -q && git add -A && git -c user.name=test -c user.email=test@example.test commit -qm test',
  );
  return folder;
}

test("the program's version is the package's", () => {
  expect(JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).version).toBe(VERSION);
});

describe.each(['tarball', 'git URL'])('installed from a %s', (source) => {
  let project = '';
  const faultline = (...args: string[]) => succeed(project, join(project, 'node_modules/.bin/faultline'), ...args);

  beforeAll(async () => {
    const repository = await freshRepository();
    let spec = `git+file://${repository}`;
    if (source === 'tarball') {
      await succeed(repository, 'npm', 'ci', '--ignore-scripts');
      await succeed(repository, 'npm', 'pack');
      spec = join(
        repository,
        readdirSync(repository).find((file) => file.endsWith('.tgz'))!,
      );
    }
    project = tempFolder({ 'package.json': '{ "type": "module" }' });
    await succeed(project, 'npm', 'install', spec);
  }, SLOW);

  test('analyze runs, with workers and as a page', async () => {
    expect(await faultline('analyze', SAMPLE, '--workers', '1')).toMatch(/CAUSE .*OpenFlow/);
    expect(await faultline('analyze', SAMPLE, '--format', 'html')).toMatch(/^<!doctype html>[^]*<script/i);
  });

  test('get runs', async () => {
    expect(await faultline('get', 'nodes', '--bundle', SAMPLE)).toMatch(/worker-1 +Ready/);
  });

  test('ci runs', async () => {
    const finished = JSON.stringify({ timestamp: Math.floor(Date.now() / 1000), passed: false, result: 'FAILURE' });
    const tree = tempFolder({
      'job/100/finished.json': finished,
      'job/100/artifacts/junit/junit_e2e.xml': junit(['a', 'the widget fell over']),
    });
    await faultline('ci', 'ingest', tree, '--store', 'store');
    expect(await faultline('ci', 'search', 'widget', '--store', 'store')).toContain('1 runs, 100% failed');
  });

  test("the documented library example runs, and checks against the package's types", async () => {
    const [, example = ''] = /```js\n([^]*?)```/.exec(readFileSync(join(ROOT, 'docs/analyze.md'), 'utf8')) ?? [];
    writeFileSync(join(project, 'example.js'), example.replace('samples/must-gather', SAMPLE));
    expect(await succeed(project, process.execPath, 'example.js')).toMatch(
      /^fault ovn\/openflow-programming-failed 4\n/,
    );
    const tsc = [
      join(ROOT, 'node_modules/.bin/tsc'),
      '--noEmit',
      '--strict',
      '--skipLibCheck',
      '--module',
      'nodenext',
      '--target',
      'es2023',
    ];
    writeFileSync(join(project, 'right.ts'), example);
    writeFileSync(join(project, 'wrong.ts'), example.replace('report.verdict', 'report.verdikt'));
    expect((await run(tsc[0]!, [...tsc.slice(1), 'right.ts', 'wrong.ts'], { cwd: project })).stdout.trim()).toMatch(
      /^wrong\.ts.*verdikt[^\n]*$/,
    );
  });

  test('without its optional native parts, everything but ci still works', async () => {
    const modules = join(project, 'node_modules');
    for (const scope of ['@duckdb', '@vscode']) rmSync(join(modules, scope), { recursive: true });
    expect(await faultline('analyze', SAMPLE)).toMatch(/CAUSE/);
    expect(await faultline('query', '{namespace="shop"} |= "timeout"', SAMPLE)).toContain('i/o timeout');
    const refusal = await run(join(modules, '.bin/faultline'), ['ci', 'causes', '--store', 'store'], { cwd: project });
    expect(refusal).toMatchObject({ status: 2, stderr: expect.stringMatching(/duckdb/i) });
  });
});
