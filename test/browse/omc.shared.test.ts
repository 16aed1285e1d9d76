// Every stored output of omc, with the differences that its README grants to `oc` applied to it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { BIN, run } from '../support/cli.ts';
import { lacksShared, SHARED, sharedSet } from '../support/shared-data.js';

type Row = Record<string, string>;
const FOLDER = join(SHARED, 'expected/omc');
const AGES = ['AGE', 'SINCE', 'LAST SEEN'];

function storedCommands() {
  const lines = lacksShared ? [] : readFileSync(join(FOLDER, 'commands.tsv'), 'utf8').trim().split('\n').slice(1);
  return lines.map((line) => line.split('\t') as [string, string, string]);
}

/** Cuts at the header's offsets, since cells can be empty or hold spaces. */
function rowsOf(table: string): Row[] {
  const [header = '', ...lines] = table.trimEnd().split('\n');
  const titles = [...header.matchAll(/\S+(?: \S+)*/g)];
  return lines.map((line) =>
    Object.fromEntries(
      titles.map(({ 0: title, index }, at) => {
        const cell = line.slice(index, titles[at + 1]?.index).trim();
        return [title, AGES.includes(title) ? 'masked' : cell];
      }),
    ),
  );
}

/** omc prints kinds in any order, and labels too. */
function tablesOf(text: string): Row[] {
  const tables = text.trimEnd().split('\n\n').map(rowsOf);
  const kindOf = (rows: Row[]) => rows[0]?.NAME?.replace(/[./].*/, '') ?? '';
  const rows = tables.sort((a, b) => kindOf(a).localeCompare(kindOf(b))).flat();
  return rows.map((row) => (row.LABELS ? { ...row, LABELS: row.LABELS.split(',').sort().join(',') } : row));
}

const without = (row: Row, ...titles: string[]) =>
  Object.fromEntries(Object.entries(row).filter(([title]) => !titles.includes(title)));
const withoutRestartTimes = (text: string) => text.replace(/(?<=\d) \(\w+ ago\)/g, (time) => ' '.repeat(time.length));
const edit = (title: string, from: RegExp, to: string) => (row: Row) =>
  row[title] ? { ...row, [title]: row[title].replace(from, to) } : row;

/** Turns a row of ours, which is `oc`'s, into omc's. */
const AS_OMC: Record<string, (row: Row) => Row> = {
  '04': (row) => without(row, 'MESSAGE'),
  '26': (row) => without(row, 'MESSAGE'),
  '15': edit('EXTERNAL-IP', /^(.{13}).+\.amazonaws\.com$/, '$1...'),
  '35': edit('NAME', /^(\w+)\.[\w.]+\//, '$1/'),
  '38': edit('NAME', / \(default\)$/, ''),
};

const words = (text: string) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => line.trim().split(/\s+/));
const before = (text: string, heading: string) => text.slice(0, text.search(new RegExp(`^${heading}`, 'm')));
const withoutLease = (text: string) => text.replace(/^Lease:.*\n/m, '');

const COMPARISONS: Record<string, (ours: string, theirs: string) => [unknown, unknown]> = {
  '07': (ours, theirs) => [tablesOf(ours), tablesOf(theirs).map((row) => without(row, 'NODE', 'PROVIDERID', 'STATE'))],
  // Not in the README: omc passes over a file whose name has a colon.
  '08': (ours, theirs) => [tablesOf(ours).filter(({ NAME }) => !NAME?.includes(':')), tablesOf(theirs)],
  '16': (ours, theirs) => [load(ours), load(theirs)],
  '17': (ours, theirs) => [JSON.parse(ours), JSON.parse(theirs)],
  '22': (ours, theirs) => [words(before(ours, 'Events:')), words(theirs)],
  // Not in the README: omc shows a pod that is being deleted as Running.
  '32': (ours, theirs) =>
    [withoutRestartTimes(ours).replaceAll('Terminating', 'Running'), theirs].map((text) =>
      words(text).map((row) => row.slice(0, -1)),
    ) as [unknown, unknown],
  '40': (ours, theirs) => [load(ours), { ...(load(theirs) as object), metadata: { resourceVersion: '' } }],
  '43': (ours, theirs) =>
    [ours, theirs].map((text) => words(withoutLease(before(text, 'Non-terminated')))) as [unknown, unknown],
};
const VERBATIM = ['12', '18', '19', '21', '23', '27', '39', '42', '44', '45'];

describe.skipIf(lacksShared)("omc's stored output (needs ../shared)", () => {
  test.each(storedCommands())('%s on %s: %s', async (number, set, commandLine) => {
    const env = { FAULTLINE_BUNDLE: sharedSet(set) };
    const { status, stdout } = await run('sh', ['-c', `"$0" "$1" ${commandLine}`, process.execPath, BIN], { env });
    const stored = readFileSync(join(FOLDER, set, `${number}.txt`), 'utf8');
    const asTables = (ours: string, theirs: string) => [
      tablesOf(withoutRestartTimes(ours)).map(AS_OMC[number] ?? ((row) => row)),
      tablesOf(theirs),
    ];
    const [ours, theirs] = VERBATIM.includes(number)
      ? [stdout, stored]
      : (COMPARISONS[number] ?? asTables)(stdout, stored);
    expect(status).toBe(0);
    expect(ours).toEqual(theirs);
  });
});
