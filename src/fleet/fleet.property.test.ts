// What `ci` reads from its user: searches, filters, trackers' exports, Prow's files and a store's address.
import { expect, test } from 'vitest';
import { tempFolder } from '../../test/support/files.ts';
import { expectToBearDamage, fc, madeOf, runs } from '../../test/support/property.ts';
import { compileUserRegex } from '../formats/user-regex.ts';
import { readBugs } from './bugs.ts';
import { narrow } from './filter.ts';
import { metadataOf } from './ingest/metadata.ts';
import { variantsOf } from './run.ts';
import { compilePattern } from './search/pattern.ts';
import { parseQuery, pastedQuery } from './search/query.ts';
import { connect } from './store/clickhouse/shards.ts';
import { literal } from './store/clickhouse/sql.ts';

test('a search is read back from a search.ci address', () => {
  const search = fc.record({
    patterns: fc.uniqueArray(fc.string({ unit: 'grapheme', minLength: 1 }), { minLength: 1, maxLength: 3 }),
    context: fc.nat(15),
    maxAge: fc.integer({ min: 1, max: 999 }).map((hours) => hours * 3_600_000),
  });
  const property = fc.property(search, (asked) => {
    const parameters = new URLSearchParams({ context: `${asked.context}`, maxAge: `${asked.maxAge / 3_600_000}h` });
    for (const pattern of asked.patterns) parameters.append('search', pattern);
    expect(parseQuery(pastedQuery(`https://search.test/?${parameters.toString()}`)!)).toMatchObject(asked);
  });
  fc.assert(property);
});

const JOBS = ['e2e-aws-ovn', 'e2e-gcp-sdn'].map((job) => ({
  job,
  variants: variantsOf(job),
  newest: Date.UTC(2025, 2),
}));
const STORE = { payloads: async () => [{ job: 'a', buildId: '1', payload: '4.19.0' }], outcomes: async () => [] };

const PROW_JOB = JSON.stringify({
  spec: { job: 'periodic-4.19-e2e-aws' },
  status: { state: 'failure', build_id: '1896888000000000000', completionTime: '2025-03-04T11:57:10Z' },
});
const FINISHED = '{"timestamp":1741089430,"passed":false,"result":"FAILURE"}';
const BUILD_LOG = "INFO[2025-03-04T11:57:09Z] Ran for 1h2m3s\nINFO[2025-03-04T11:57:10Z] Reporting job state 'failed'";
const metadata = (documents, buildLog = '') =>
  metadataOf(
    { job: 'a', buildId: '1', location: 'gs://ci/logs/a/1' },
    { documents: new Map(Object.entries(documents)), buildLog, tests: [], report: { findings: [] } },
  );

test.each([
  [
    'search',
    'search=a&type=bug+junit&name=aws&maxAge=14d&until=2025-03-04T11:00:00Z&context=2&maxMatches=5&maxBytes=99',
    (text) => parseQuery(new URLSearchParams(text)),
  ],
  // The stores are given `regex`, so it must compile whenever the user's own pattern did.
  [
    'pattern',
    String.raw`(?i:dial) (tcp|udp) \d{1,3}[^ ]* \Q(x)\E \p{Lu}`,
    (text) => compileUserRegex(compilePattern(text).regex).pattern(),
  ],
  [
    'filter',
    '2025-03-01..2025-03-08,platform!=aws|gcp,job=-e{1,2}$,last=7d,payload=4.19.0',
    (text) => narrow(STORE, JOBS, text),
  ],
  ["store's address", 'clickhouses://ann:p%40ss@a.test:8443,[fd00::1]/ci', (text) => connect(text).name],
  ['prowjob.json', PROW_JOB, (text) => metadata({ 'prowjob.json': text })],
  ['finished.json', FINISHED, (text) => metadata({ 'finished.json': text })],
  ['build log', BUILD_LOG, (text) => metadata({}, text)],
])('a damaged %s is read or refused', (_, sample, read) => expectToBearDamage([sample], read, 100));

test("any text is one of ClickHouse's string literals, and is read back from it", () => {
  const property = fc.property(
    fc.oneof(madeOf("'", '\\', 'x27', '\n', '\0'), fc.string({ unit: 'grapheme' })),
    (text) => {
      const [, inside] = /^'((?:[^'\\%]|\\x[\da-f]{2})*)'$/.exec(literal(text))!;
      expect(decodeURIComponent(inside.replaceAll('\\x', '%'))).toBe(text);
    },
  );
  fc.assert(property);
});

const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`;
const exportsOf = (title, description) => ({
  'jira.csv': `Summary;Issue key;Description\n${quoted(title)};7;${quoted(description)}\n`,
  'jira.json': JSON.stringify({ issues: [{ key: '7', fields: { summary: title, description } }] }),
  'bugzilla.json': JSON.stringify({ bugs: [{ id: 7, summary: title, comments: [{ text: description }] }] }),
});

async function bugsIn(files) {
  const problems = [];
  return { bugs: await readBugs([tempFolder(files)], { onProblem: (message) => problems.push(message) }), problems };
}

test("a bug is read back from each tracker's export", async () => {
  const text = madeOf('a', ' ', '"', ',', ';', '\n', 'é').map((inner) => `<${inner}>`);
  const property = fc.asyncProperty(text, text, async (title, description) => {
    for (const [name, content] of Object.entries(exportsOf(title, description))) {
      const bug = { key: '7', title, text: `${title}\n${description}` };
      expect(await bugsIn({ [name]: content })).toMatchObject({ bugs: [bug], problems: [] });
    }
  });
  await fc.assert(property, runs(8));
});

test.each(Object.entries(exportsOf('Parcels', 'They are late.')))('a damaged %s is read or named', (name, content) =>
  expectToBearDamage(
    [content],
    async (text) => {
      const { bugs, problems } = await bugsIn({ [name]: text });
      expect(problems.filter((problem) => !problem.includes(`${name}: it `))).toEqual([]);
      return bugs;
    },
    15,
  ),
);
