import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../test/support/files.ts';
import { readBugs } from './bugs.ts';

const ERROR = 'courier could not sign for parcel 12 at the depot';
const TRAIT = 'courier could not sign for parcel # at the depot';
const bug = { id: 7, summary: 'Parcels', status: 'CLOSED', resolution: 'ERRATA', comments: [{ text: ERROR }] };
const issue = (description: unknown) => ({
  key: 'SHOP-7',
  self: 'https://jira.shop.example/rest/api/2/issue/100',
  fields: { summary: 'Parcels', status: { name: 'New' }, description },
});
const block = (type: string, text: string) => ({ type, content: [{ type: 'text', text }] });
const AS_BUG = { key: '7', kind: 'bug', status: 'CLOSED ERRATA', url: 'https://bugs.shop.example/7' };
const AS_ISSUE = { key: 'SHOP-7', kind: 'issue', status: 'New', url: 'https://jira.shop.example/browse/SHOP-7' };

async function read(files: Record<string, string | Buffer>) {
  const [folder, problems] = [tempFolder(files), [] as string[]];
  const onProblem = (message: string) => problems.push(message.replace(join(folder, '/'), ''));
  return { bugs: await readBugs([folder], { linkPrefix: 'https://bugs.shop.example/', onProblem }), problems };
}

test.each([
  ['a Bugzilla search', JSON.stringify({ bugs: [bug] }), AS_BUG],
  ['a bare list, saved by PowerShell', Buffer.from(`\ufeff${JSON.stringify([bug])}`, 'utf16le'), AS_BUG],
  ['one on each line', `${JSON.stringify(bug)}\n${JSON.stringify({ ...bug, id: 8 })}\n`, AS_BUG],
  ['a Jira search', JSON.stringify({ issues: [issue(`Seen: {code:none}${ERROR}{code}`)] }), AS_ISSUE],
  [
    'a Jira Cloud issue',
    JSON.stringify(issue({ type: 'doc', content: [block('paragraph', 'Seen:'), block('codeBlock', ERROR)] })),
    AS_ISSUE,
  ],
])('reads %s', async (_, content, expected) => {
  const { bugs, problems } = await read({ 'export.json': content });
  expect([bugs[0], problems]).toMatchObject([{ ...expected, title: 'Parcels', traits: [TRAIT] }, []]);
});

test.each([
  [
    `Summary,Issue key,Status,Comment,Comment\nParcels,SHOP-7,New,,"Seen ""twice"":\n{code}${ERROR}{code}"\nVans,SHOP-8,New,,`,
  ],
  [`sep=;\r\nSummary;Issue key;Status;Description\r\nParcels;SHOP-7;New;${ERROR}\r\n\r\nVans;SHOP-8;New;a, b\r\n`],
])("each row of Jira's CSV is an issue: %j", async (content) => {
  const { bugs } = await read({ 'Jira.csv': content });
  expect(bugs).toMatchObject([
    { key: 'SHOP-7', kind: 'issue', title: 'Parcels', status: 'New', traits: [TRAIT] },
    { key: 'SHOP-8', title: 'Vans' },
  ]);
});

test('a CSV of something else, or a cut one, is named', async () => {
  const { problems } = await read({ 'a.csv': 'time,value\n1,2', 'b.csv': 'Bug ID,Summary\n7,"Parc' });
  expect(problems.sort()).toEqual([
    expect.stringMatching(/^a.csv: it has no col/),
    expect.stringMatching(/^b.csv: it is not valid CSV/),
  ]);
});

test("Bugzilla's separate export of comments joins its bugs", async () => {
  const { bugs } = await read({
    'bugs.json': JSON.stringify({ bugs: [{ ...bug, comments: undefined }] }),
    'comments.json': JSON.stringify({ bugs: { 7: { comments: bug.comments } }, comments: {} }),
  });
  expect(bugs).toMatchObject([{ ...AS_BUG, title: 'Parcels', traits: [TRAIT] }]);
});

test('a text file is one bug, and files that are none are named', async () => {
  const { bugs, problems } = await read({
    'SHOP-9.md': `# [sig-post] Parcels\r\n\r\n> ${ERROR.replaceAll(' ', '\u00a0')}\r\n`,
    'cut.json': '{"bugs": [',
    'empty.txt': '',
    'other.json': '{"kind": "Pod"}',
  });
  expect(bugs).toMatchObject([{ key: 'SHOP-9', title: '[sig-post] Parcels', traits: [TRAIT] }]);
  expect(problems.sort()).toEqual([
    expect.stringMatching(/^cut.json: it is not valid JSON/),
    'empty.txt: it is empty.',
    'other.json: it holds no Bugzilla bug and no Jira issue.',
  ]);
});
