// Every command in the manual is run here, or is listed in RUN_ELSEWHERE with the suite that runs it.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { Command } from 'commander';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createProgram } from '../src/cli/program.ts';
import { knowledgeOf } from '../src/engine/knowledge.ts';
import { SUBSYSTEMS } from '../src/knowledge/index.ts';
import { findScenario } from '../src/lab/scenarios/index.ts';
import { settingsOf } from '../src/lab/scenario.ts';
import { errorLine } from '../src/model/signal.ts';
import { patternOf, readPage } from './docs/examples.ts';
import { FILES_OF } from './docs/inputs.ts';
import { hostsIn, openShell, startServers } from './docs/shell.ts';
import { lacksPrograms } from './support/programs.ts';

const read = (file: string) => readFileSync(file, 'utf8');
const PAGES = [
  'README.md',
  ...readdirSync('docs')
    .filter((file) => file.endsWith('.md'))
    .map((file) => `docs/${file}`),
];

/** Commands that need the lab's daemons, a real API server or npm's registry; the suite, and its words that run them. */
const RUN_ELSEWHERE: [command: RegExp, suite: string, proof: string][] = [
  [/^faultline lab run ovsdb-dns-late(?: --out \S+)?$/, 'lab/scenarios', "run: 'ovsdb-dns-late'"],
  [
    /^faultline lab run ovsdb-dns-late --fixed /,
    'lab/scenarios',
    "run: 'ovsdb-dns-late --fixed --set electionTimerMs=",
  ],
  [/^faultline lab run SCENARIO --repeat \d+ --jobs \d+$/, 'lab/command', "'--repeat', '3', '--jobs'"],
  [/^(?:sudo )?faultline lab sweep /, 'lab/kubernetes', "'lab', 'sweep'"],
  [/^faultline collect --print-roles \| kubectl apply -f -$/, 'live/real-cluster', "['collect', '--print-roles']"],
  [/^kubectl create clusterrolebinding /, 'live/real-cluster', "'create', 'clusterrolebinding'"],
  [/^npm install -g "\.\/\$\(npm pack --silent\)"$/, 'package/install', "'npm', 'pack'"],
  [/^npm install git\+URL$/, 'package/install', 'git+file://'],
];
/** These build, test or measure the project, so no test can run them. */
const PROJECT_SCRIPT = /^npm (?:run )?(?!install)([\w:]+)(?: -- (.*)| \[-- \w+\])?$|^\.ci\/\w+$/;

const suiteOf = (command: string) => RUN_ELSEWHERE.find(([pattern]) => pattern.test(command));
const isScript = (command: string) => PROJECT_SCRIPT.test(command);
/** A command is skipped on a machine that lacks one of these. */
const programsOf = (command: string) =>
  ['kubectl', 'logcli', 'fish', 'clickhouse-server'].filter((name) => command.includes(name.replace('-server', '')));

/** Flags of other programs that the manual names, and those of omc and omg that it says are left out. */
const NOT_OURS =
  /^(?:--(?:strict|keep-empty|batch|include-common-labels|logging-format=json)|config --(?:use-local-crds|diff-command)|use --cwd)$/;

const withDescendants = (command: Command): Command[] => [command, ...command.commands.flatMap(withDescendants)];
const subcommandOf = (command: Command, word = '') =>
  command.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
const program = createProgram();

/** Reads the flags of a faultline command as the program does, without acting on them. */
async function parse(line: string) {
  const parser = createProgram();
  for (const command of withDescendants(parser)) {
    command.configureOutput({ writeErr: () => {} }).action(() => {
      if (command.parent?.name() !== 'lab') return;
      for (const name of command.args) settingsOf(findScenario(name), command.opts().set ?? []);
    });
  }
  const words = line.replace('SCENARIO', 'etcd-quota').replace(/ N\b/, ' 1').split(' ');
  await parser.parseAsync(words, { from: 'user' });
}

/** What is wrong with a span that names a command or a flag, such as `ci ingest --payload TAG` or `--all`. */
function faultsOf(span: string): string[] {
  const words = span.replace(/^faultline /, '').split(' ');
  let command = program;
  for (let next; (next = subcommandOf(command, words[0])); words.shift()) command = next;
  const isFlag = /^--[a-z]/.test(span);
  if (NOT_OURS.test(span) || (command === program && !isFlag && !span.startsWith('faultline '))) return [];

  const needsSubcommand = !isFlag && command.commands.length > 0 && command.registeredArguments.length === 0;
  const names = needsSubcommand ? (/^[a-z|-]+$/.exec(words[0] ?? '')?.[0].split('|') ?? []) : [];
  const options = (isFlag ? withDescendants(program) : [command, command.parent!]).flatMap(
    (each) => each?.options ?? [],
  );
  const unknownFlags = words.filter((word, index) => {
    if (!/^--?[a-zA-Z][\w-]*$/.test(word) || word === '--help') return false;
    const values = /^[a-z|-]+$/.exec(words[index + 1] ?? '')?.[0].split('|') ?? [];
    const accepts = (value?: string) =>
      options.some(
        ({ short, long, argChoices }) =>
          [short, long].includes(word) && (!value || (argChoices?.includes(value) ?? true)),
      );
    return !accepts() || !values.every((value) => value.startsWith('-') || accepts(value));
  });
  return [...names.filter((name) => !name.startsWith('-') && !subcommandOf(command, name)), ...unknownFlags].map(
    (word) => `${word} in ${span}`,
  );
}

/** As GitHub makes them from headings. */
const anchorsOf = (text: string) =>
  [...text.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading!
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

let servers: Awaited<ReturnType<typeof startServers>>;
beforeAll(async () => {
  servers = await startServers();
  return servers.stop;
});

describe.each(PAGES)('%s', (page) => {
  const text = read(page);
  const { examples, spans } = readPage(text);
  let shell: ReturnType<typeof openShell> | undefined;
  afterAll(() => shell?.close());

  test('links only to files and headings that exist', () => {
    const broken = [...text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].filter(([, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return !existsSync(target) || (anchor && !anchorsOf(read(target)).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });

  test('names only commands and flags that exist', () => {
    expect(spans.flatMap(faultsOf)).toEqual([]);
  });

  test('names only files of the project that exist', () => {
    const paths = spans.filter((span) => /^(?:src|test|bench|scripts|schema|samples)\/[\w./-]*$/.test(span));
    expect(paths.filter((path) => !existsSync(path))).toEqual([]);
  });

  const commands = examples.map(({ command }) => command);

  test.for(commands.filter(suiteOf))('%s parses, and another suite runs it', async (command) => {
    const [, suite, proof] = suiteOf(command)!;
    expect(read(`test/${suite}.test.ts`)).toContain(proof);
    const [, ours] = /^(?:sudo )?faultline ([^|]*[^| ])/.exec(command) ?? [];
    if (ours) await parse(ours);
  });

  test.for(commands.filter(isScript))('%s is a script of the project', (command) => {
    const [, script, args = ''] = PROJECT_SCRIPT.exec(command)!;
    const suites = script === 'bench' ? (args.match(/\b[a-z][\w-]*/g) ?? []) : [];
    const files = script ? suites.map((name) => `bench/suites/${name}.js`) : [command];
    expect(files.filter((file) => !existsSync(file))).toEqual([]);
    expect([undefined, ...Object.keys(JSON.parse(read('package.json')).scripts)]).toContain(script);
  });

  for (const { command, shown } of examples.filter((each) => !suiteOf(each.command) && !isScript(each.command))) {
    test.skipIf(lacksPrograms(...programsOf(command)))(`$ ${command.split('\n')[0]}`, async () => {
      shell ??= openShell(servers, (await FILES_OF[page]?.()) ?? {});
      // The manual shows a file by printing it.
      if (command.startsWith('cat ')) writeFileSync(join(shell.home, command.slice(4)), `${shown.join('\n')}\n`);
      const queriesBefore = servers.metrics.queries;
      const { status, output } = await shell.run(command);
      const isRefusal = shown[0]?.startsWith('faultline: ');
      const isFailOn = status === 1 && command.includes('--fail-on');
      if (status !== (isRefusal ? 2 : 0) && !isFailOn) throw new Error(`Exit status ${status}:\n${output}`);
      expect(output).toMatch(shown.length > 0 ? patternOf(shown) : /^/);
      expect(servers.metrics.queries > queriesBefore).toBe(command.includes('--prometheus'));
    });
  }
});

describe('the check itself', () => {
  test('finds a command wherever it stands', () => {
    const page = [
      'Run `faultline diff\nGOOD BAD`, which `faultline diff` explains, on `oc get pods`.',
      '```sh\nfaultline use a \\\n  -i b   # why\n```',
      '```console\n$ faultline raft x\nshown\n```',
      '```yaml\n- run: npx faultline analyze dump\n```',
      '| `oc logs a \\| faultline analyze -` |',
    ];
    expect(readPage(page.join('\n')).examples.map(({ command, shown }) => [command, ...shown])).toEqual([
      ['faultline diff GOOD BAD'],
      ['faultline use a -i b'],
      ['faultline raft x', 'shown'],
      ['npx faultline analyze dump'],
      ['oc logs a | faultline analyze -'],
    ]);
  });

  test('lets only `…` stand for output that is not shown', () => {
    const fits = (...shown: string[]) => patternOf(shown).test('one\ntwo (2)\nthree\n');
    expect([fits('one', '…'), fits('…', 'two …', 'three')]).toEqual([true, true]);
    expect([fits('one', 'three'), fits('three', '…'), fits('one', 'two', '…')]).toEqual([false, false, false]);
  });

  test('refuses unknown programs, hosts, commands, flags and scenarios', async () => {
    const shell = openShell(servers, {});
    expect(await shell.run('ls')).toMatchObject({ status: 127 });
    expect(hostsIn('--prometheus http://a:1 --store clickhouse://u@b:2,c:3/d')).toEqual(['a:1', 'b:2', 'c:3']);
    for (const span of ['faultline analyse', 'ci serch', 'trace --tops 3', '--formats', 'diff --format html'])
      expect(faultsOf(span)).toHaveLength(1);
    for (const line of ['lab run etcd-quota --fast', 'lab run etcd-quote', 'lab run etcd-quota --set size=1'])
      await expect(parse(line)).rejects.toThrow(/--fast|etcd-quote|size/);
  });

  test('has no stale entry in RUN_ELSEWHERE', () => {
    const commands = PAGES.flatMap((page) => readPage(read(page)).examples).map(({ command }) => command);
    expect(RUN_ELSEWHERE.filter(([pattern]) => !commands.some((command) => pattern.test(command)))).toEqual([]);
  });
});

test("mcp.md's configuration starts a server that gives the result shown", async () => {
  const blocks = [...read('docs/mcp.md').matchAll(/^```json\n([^]*?)^```/gm)];
  const { home, env } = openShell(servers, {});
  cpSync(join(home, 'must-gather'), join(home, 'cases/must-gather'), { recursive: true });
  const [config, call, result] = blocks.map(([, json]) => JSON.parse(json!.replaceAll('/cases/', `${home}/cases/`)));
  const client = new Client({ name: 'docs', version: '1' });
  await client.connect(
    new StdioClientTransport({ ...config.mcpServers.faultline, env: { PATH: env.PATH, HOME: home } }),
  );
  const answer = await client.callTool({ name: 'query', arguments: call }).finally(() => client.close());
  expect(answer.structuredContent).toEqual(result);
});

test('rules.md shows samples/rules.yaml', () => {
  expect(read('samples/rules.yaml')).toContain(/```yaml\n([^]*?)```/.exec(read('docs/rules.md'))![1]);
});

test('wordings.md counts the signals and their unconfirmed wordings', () => {
  const signals = [...knowledgeOf(SUBSYSTEMS).signals.values()].filter((signal) => signal !== errorLine);
  const isUnconfirmed = (place: string) => place.startsWith('unconfirmed: ');
  const doubted = signals.filter(({ from }) => from.some(isUnconfirmed));
  const wholly = doubted.filter(({ from }) => from.every(isUnconfirmed));
  const rows = [...read('docs/wordings.md').matchAll(/^\| (.+) \| (\d+) \|$/gm)];
  expect(Object.fromEntries(rows.map(([, label, count]) => [label, Number(count)]))).toEqual({
    all: signals.length,
    'with no wording listed as unconfirmed': signals.length - doubted.length,
    'with some wordings unconfirmed': doubted.length - wholly.length,
    'with every wording unconfirmed': wholly.length,
  });
});

test('the README lists every page', () => {
  expect(PAGES.slice(1).filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});
