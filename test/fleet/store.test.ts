// One contract, on both stores.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import type { RunRecord } from '../../src/fleet/run.ts';
import { openStore } from '../../src/fleet/store/open.ts';
import { withTimeLimit, type Store } from '../../src/fleet/store/store.ts';
import { faultline } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { lacksPrograms } from '../support/programs.ts';
import { PASSWORD, startCluster } from './clickhouse.ts';
import { planFleet, writeFleet } from './generate.js';
import { aBug, aRun, NOON, range, repeatDuring, searchFor, storeWith } from './records.ts';

const AWKWARD = `it's a "quote" \\' \\x41 $regex {a:String} ; DROP TABLE runs; -- é 🙂`;
const GCP = 'periodic-4.18-e2e-gcp-sdn';

function contract(newStore: () => string) {
  const opened: Store[] = [];
  const holding = async (runs: RunRecord[], location = newStore()) => {
    opened.push(await storeWith(runs, location));
    return opened.at(-1)!;
  };
  afterEach(() => Promise.all(opened.splice(0).map((store) => store.close())));
  const ids = (runs: { buildId: string }[]) => runs.map(({ buildId }) => buildId);
  const matched = async (...args: Parameters<typeof searchFor>) =>
    (await searchFor(...args)).jobs.flatMap(({ matches }) => matches);

  test('an empty store answers every question', async () => {
    const store = await holding([]);
    const answers = [
      store.jobs({}),
      store.outcomes({}),
      store.bugs(),
      store.traitCounts({}),
      store.holders('traits', {}, []),
    ];
    expect(await Promise.all(answers)).toEqual([[], [], [], [], []]);
    expect(await store.report(aRun(1))).toBeUndefined();
    expect(await searchFor(store, 'x', { type: 'all' })).toMatchObject({ runs: 0, jobs: [], bugs: [] });
    expect(await store.prune(NOON)).toBe(0);
  });

  test('a run comes back as it went in, whatever its text', async () => {
    const run = aRun(1, {
      job: AWKWARD,
      buildId: '2054903419998572545',
      title: AWKWARD,
      report: AWKWARD,
      state: 'error',
    });
    const store = await holding([{ ...run, traits: [AWKWARD], junit: `nul \0 half \ud83d\n${AWKWARD}` }, aRun(2)]);
    const { job, buildId, state, type, started, finished, url, cause, title } = run;
    expect(await store.find([run, aRun(3)])).toEqual([
      { job, buildId, state, type, started, finished, url, cause, title },
    ]);
    expect(await store.report(run)).toBe(AWKWARD);
    expect(await store.holders('traits', { jobs: [AWKWARD] }, [AWKWARD])).toEqual([
      { job, buildId, values: [AWKWARD] },
    ]);
    const [match] = await matched(store, String.raw`\Q${AWKWARD}\E`);
    expect(match?.excerpts[0]?.lines).toEqual(['nul \ufffd half \ufffd', AWKWARD]);
  });

  test('a run can be read back whole, replaced, and picked by its payload', async () => {
    const [first, second] = [aRun(1, { payload: AWKWARD, junit: 'old', traits: ['a'] }), aRun(2, { junit: 'other' })];
    const store = await holding([first, second]);
    expect(await store.record(first)).toEqual(first);
    const newer = { ...first, title: 'a reason', junit: 'newer' };
    await store.replaceRuns([newer]);
    expect([await store.record(first), await store.record(second)]).toEqual([newer, second]);
    expect([ids(await matched(store, 'newer|other')), await matched(store, 'old')]).toEqual([['2', '1'], []]);
    expect(await store.payloads()).toEqual([{ job: first.job, buildId: '1', payload: AWKWARD }]);
    expect(await store.jobs({ runs: [`${first.job}/1`] })).toEqual([
      expect.objectContaining({ runs: 1, variants: first.variants }),
    ]);
  });

  test('a run is stored once, even by two writers at a time', async () => {
    const location = newStore();
    const runs = range(20).map((number) => aRun(number, { junit: 'boom', passedTests: ['a'] }));
    const [first, second] = [await holding([], location), await holding([], location)];
    await Promise.all([first.addRuns([...runs, runs[0]!]), second.addRuns(runs)]);
    expect(await first.addRuns(runs)).toBe(0);
    expect(ids(await first.outcomes({}))).toEqual(ids(runs));
    expect(await first.tally('passedTests', {})).toEqual(new Map([['a', 20]]));
    expect(await searchFor(second, 'boom')).toMatchObject({ runs: 20, matching: 20 });
  });

  test('selects by period, job and explanation', async () => {
    const store = await holding([
      aRun(0),
      aRun(1, { state: 'failure', cause: 'etcd/slow-disk' }),
      aRun(2, { state: 'error', job: GCP }),
      aRun(3, { state: 'aborted' }),
    ]);
    expect(ids(await store.outcomes({ since: aRun(1).finished, until: aRun(3).finished }))).toEqual(['1', '2']);
    expect(ids(await store.outcomes({ jobs: [GCP] }))).toEqual(['2']);
    expect(ids(await store.outcomes({ jobs: [] }))).toEqual([]);
    expect(ids(await store.outcomes({ only: 'unexplained' }))).toEqual(['2']);
    expect([await store.finishTimes({ only: 'passed' }), await store.finishTimes({ jobs: [] })]).toEqual([[NOON], []]);
    expect(ids(await store.runs({}, 3))).toEqual(['3', '2', '1']);
    const { job, variants } = aRun(0);
    const totals = { job, variants, runs: 3, failed: 1, passed: 1, oldest: NOON, newest: aRun(3).finished };
    expect(await store.jobs({ jobs: [job] })).toEqual([totals]);
  });

  test('counts tests and traits', async () => {
    const store = await holding([
      aRun(0, { passedTests: ['a', 'b'], noise: ['hum', 'other'] }),
      aRun(1, { passedTests: ['a'], failedTests: ['b'], state: 'failure', traits: ['hum', 'bang'] }),
      aRun(2, { flakedTests: ['a'], state: 'failure', cause: 'x', traits: ['hum', 'pop'] }),
    ]);
    expect(Object.fromEntries(await store.tally('passedTests', {}))).toEqual({ a: 2, b: 1 });
    expect(ids(await store.holders('failedTests', {}, ['b', 'c']))).toEqual(['1']);
    expect(await store.holders('traits', { only: 'unexplained' })).toMatchObject([{ values: ['hum', 'bang'] }]);
    expect((await store.traitCounts({})).sort((a, b) => a.failed - b.failed)).toEqual([
      { trait: 'bang', failed: 1, unexplained: 1, harmless: 0 },
      { trait: 'hum', failed: 2, unexplained: 1, harmless: 1 },
    ]);
    expect(await store.traitCounts({}, ['other', 'none'])).toEqual([
      { trait: 'other', failed: 0, unexplained: 0, harmless: 1 },
    ]);
  });

  test('matches line by line, with smart case', async () => {
    const texts = [
      'Connection Refused by peer',
      'connection refused',
      'connection\nrefused',
      'x\ndial 10.0.0.1:443: i/o timeout\ny',
    ];
    const store = await holding(texts.map((junit, number) => aRun(number, { junit })));
    const expected = {
      'connection refused': '1,0',
      'Connection Refused': '0',
      '(?i)CONNECTION REFUSED': '1,0',
      'connection\\srefused$': '1',
      '^refused': '2',
      '\\Arefused\\z': '2',
      'by peer|i/o timeout': '3,0',
      'dial (\\d+\\.){3}\\d+:(80|443)': '3',
      'connections? refused( by peer)?': '1,0',
      '[)]|^y': '3',
      'nothing of the kind': '',
    };
    for (const [pattern, runs] of Object.entries(expected)) {
      expect([pattern, ids(await matched(store, pattern)).join()]).toEqual([pattern, runs]);
    }
  });

  test('gives context as ripgrep does', async () => {
    const store = await holding([aRun(0, { junit: 'hit 1\na\nb\nhit 2\nc\nd\ne\nhit 3\nf\nhit 4' })]);
    const blocks = async (parameters: Record<string, string>) =>
      (await matched(store, 'hit', parameters))[0]!.excerpts.map(({ lines }) => lines.join());
    expect(await blocks({})).toEqual(['hit 1,a,b,hit 2,c', 'e,hit 3,f,hit 4']);
    expect(await blocks({ maxMatches: '1', context: '2' })).toEqual(['hit 1,a,b']);
    expect(await blocks({ maxMatches: '3', context: '0' })).toEqual(['hit 1,hit 2,hit 3']);
    expect(await blocks({ context: '-1' })).toEqual(['']);
  });

  test('a pattern that would backtrack for ever is answered', async () => {
    const store = await holding([aRun(0, { junit: `${'a'.repeat(50_000)}!` })]);
    expect(await searchFor(store, '^(a+)+$')).toMatchObject({ runs: 1, matching: 0 });
  });

  test('a query stops at its time limit, and the store goes on working', async () => {
    const store = await holding(range(8).map((number) => aRun(number, { junit: 'some text\n'.repeat(20_000) })));
    const endless = async (limited: Store) => {
      for (;;) await searchFor(limited, '(.*e){9}q|text$');
    };
    await expect(withTimeLimit(store, 30, endless)).rejects.toThrow(/took more than 30 ms/);
    expect(await store.outcomes({})).toHaveLength(8);
  });

  test('a bug is replaced by its newer text, and searched', async () => {
    const store = await holding([]);
    const issue = aBug('SHOP-2', { kind: 'issue', text: 'a leaking valve', traits: ['t'] });
    expect(await store.addBugs([aBug('1', { text: 'a leaking tap' }), issue])).toBe(2);
    expect(await store.addBugs([aBug('1', { text: 'a dripping tap' }), issue])).toBe(1);
    const keys = async (pattern: string, type: string) =>
      (await searchFor(store, pattern, { type })).bugs.map(({ key }) => key);
    expect([await keys('leaking', 'all'), await keys('ing', 'bug'), await keys('ing', 'junit')]).toEqual([
      ['SHOP-2'],
      ['1'],
      [],
    ]);
    expect(await store.bugs()).toHaveLength(2);
  });

  test('prune removes the old runs and nothing else, and they can be added again', async () => {
    const runs = range(6).map((number) =>
      aRun(number, { finished: NOON + number * 8 * 3_600_000, junit: 'some message', passedTests: ['a'] }),
    );
    const store = await holding(runs.slice(0, 2));
    await store.addRuns(runs.slice(2));
    expect(await store.prune(runs[3]!.finished)).toBe(3);
    expect(ids(await matched(store, 'some message', { maxAge: '9d' }))).toEqual(['5', '4', '3']);
    expect([await store.report(runs[2]!), await store.report(runs[3]!)]).toEqual([undefined, '{}']);
    expect(await store.addRuns(runs)).toBe(3);
    expect(await store.tally('passedTests', {})).toEqual(new Map([['a', 6]]));
  });

  test('reading a store that does not exist makes none', async () => {
    const location = newStore();
    await expect(openStore(location)).rejects.toThrow(/there is no CI store/);
    await expect(openStore(location)).rejects.toThrow(/there is no CI store/);
  });
}

describe('Parquet', () => {
  contract(() => join(tempFolder(), "it's [a] $store * job=x"));

  const listing = (folder: string) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();

  test('a newer format is refused, untouched', async () => {
    const folder = tempFolder({ 'manifest.json': '{"format": 2, "shelves": []}' });
    await expect(openStore(folder, { create: true })).rejects.toThrow(/has format 2.*upgrade faultline/);
    expect(listing(folder)).toEqual(['manifest.json']);
    expect(readFileSync(join(folder, 'manifest.json'), 'utf8')).toBe('{"format": 2, "shelves": []}');
  });

  test("a folder with somebody's files does not become a store", async () => {
    await expect(openStore(tempFolder({ 'notes.txt': '' }), { create: true })).rejects.toThrow(/holds other files/);
  });

  test('small catalogue files are merged under a reader, and leftovers removed', async () => {
    const folder = tempFolder();
    const store = await storeWith([], folder);
    const seen: number[] = [];
    const write = async () => {
      for (const number of range(30))
        await Promise.all([store.addRuns([aRun(number)]), number % 10 === 0 && store.tidy()]);
      writeFileSync(join(folder, 'batches/0123456789abcdef.parquet'), 'half a file');
      await store.tidy();
    };
    await repeatDuring(write(), async () => seen.push((await store.outcomes({})).length));
    expect([seen, seen.at(-1)]).toEqual([seen.toSorted((a, b) => a - b), 30]);
    expect([listing(join(folder, 'catalogue')).length, listing(join(folder, 'batches')).length]).toEqual([1, 60]);
    await store.prune(NOON * 2);
    expect(listing(folder)).toEqual(['batches', 'bugs', 'catalogue', 'lock', 'manifest.json']);
    await store.close();
  });
});

describe.skipIf(lacksPrograms('clickhouse-server'))('ClickHouse, on two shards', () => {
  let cluster: Awaited<ReturnType<typeof startCluster>>;
  beforeAll(async () => void (cluster = await startCluster()));
  afterAll(() => cluster?.stop());
  contract(() => cluster.newStore());

  const databaseOf = (location: string) => location.split('/').at(-1);

  test('the commands say the same as on Parquet, and each shard holds a part', async () => {
    const [fleet, folder, location] = [tempFolder(), tempFolder(), cluster.newStore()];
    const plan = planFleet({ runs: 150 });
    writeFleet(fleet, plan);
    const { job, buildId } = plan.find(({ fault }) => fault === 'image');
    const commands = [
      ['causes'],
      ['compare'],
      ['search', 'lighthouse', '--until', 'latest', '--type', 'all'],
      ['similar', `${job}/${buildId}`],
    ];
    const outputs = async (store: string) => {
      await faultline(['ci', 'ingest', fleet, '--store', store]);
      return Promise.all(commands.map((command) => faultline(['ci', ...command, '--store', store])));
    };
    const [expected, actual] = await Promise.all([outputs(folder), outputs(location)]);
    expect(expected.map(({ status }) => status)).toEqual([0, 0, 0, 0]);
    expect(actual).toEqual(expected);
    const counts = await Promise.all(
      cluster.shards.map(({ sql }) => sql(`SELECT count() FROM ${databaseOf(location)}.runs`)),
    );
    expect(Number(counts[0]) + Number(counts[1])).toBe(150);
    expect(Math.min(...counts.map(Number))).toBeGreaterThan(50);
  });

  test('a shard can be added, and none can then be left out', async () => {
    const both = cluster.newStore();
    const one = both.replace(/,[^/]+/, '');
    const runs = range(10).map((number) => aRun(number));
    await (await storeWith(runs.slice(0, 5), one)).close();
    const store = await storeWith(runs, both);
    expect(await store.outcomes({})).toHaveLength(10);
    await store.close();
    await expect(openStore(one)).rejects.toThrow(/names 1 shard, but the store has 2/);
  });

  test('a newer format is refused, untouched', async () => {
    const location = cluster.newStore();
    await (await storeWith([], location)).close();
    await cluster.shards[1]!.sql(`INSERT INTO ${databaseOf(location)}.about VALUES (2, 2)`);
    await expect(openStore(location, { create: true })).rejects.toThrow(/has format 2/);
    expect(await cluster.shards[1]!.sql(`SELECT count() FROM ${databaseOf(location)}.about`)).toBe('2\n');
  });

  test('a password is used, and never shown', async () => {
    const location = cluster.newStore();
    const withPassword = (password: string) => location.replace('//', `//triage:${encodeURIComponent(password)}@`);
    const store = await openStore(withPassword(PASSWORD), { create: true });
    expect(store.name).toBe(location);
    await store.close();
    const { status, stderr } = await faultline(['ci', 'causes', '--store', withPassword('mistaken')]);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/^faultline: ClickHouse at 127.*password/i)]);
    expect(stderr).not.toContain('mistaken');
  });

  test('a shard that is down is named, and no partial answer is given', async () => {
    const location = cluster.newStore();
    const store = await storeWith([aRun(1)], location);
    await cluster.shards[1]!.stop();
    await expect(store.outcomes({})).rejects.toThrow(`ClickHouse at ${cluster.shards[1]!.host}`);
    await store.close();
  });
});
