// The stages that parse a log line, and the texts inside a query: strings, templates and Grafana's links.
import { expect, test } from 'vitest';
import { damaged, expectToBearDamage, fc, madeOf } from '../../../test/support/property.ts';
import { parseQuery } from './parse.ts';
import { fromGrafanaLink } from './query.ts';

function through(pipeline: string, line: string) {
  const stream = new Map();
  const row = { line, stream, labels: stream };
  const isKept = parseQuery(`{a="b"} ${pipeline}`).root.stages.every((stage) => stage.apply(row));
  return { isKept, line: row.line, labels: Object.fromEntries(row.labels) };
}

const key = fc.stringMatching(/^[a-z]{1,6}$/);
const text = madeOf('a', ' ', '"', '\\', '\n', '\t', '=', ',', '{', '}', '[', '`', 'é', '😀');
const scalar = fc.oneof(text, fc.integer(), fc.boolean());
const fields = (value) => fc.dictionary(key, value, { maxKeys: 4, noNullPrototype: true });

/** As Loki names them: nested keys are joined by `_`, and lists and nulls are left out. */
function labelsOf(object, above = '') {
  return Object.entries<any>(object).flatMap(([name, value]) => {
    if (value === null || Array.isArray(value)) return [];
    return typeof value === 'object' ? labelsOf(value, `${above}${name}_`) : [[above + name, String(value)]];
  });
}

test('json gives the fields that JSON.parse does', () => {
  const value = fc.oneof(scalar, fc.constant(null), fc.array(scalar), fields(scalar));
  const property = fc.property(fields(value), fc.constantFrom(0, 1), (object, indent) => {
    expect(through('| json', JSON.stringify(object, null, indent)).labels).toEqual(
      Object.fromEntries(labelsOf(object)),
    );
  });
  fc.assert(property);
});

test('json with a path finds the text there', () => {
  const property = fc.property(key, fc.array(text, { minLength: 1 }), (name, items) => {
    const pipeline = `| json found="${name}[${items.length - 1}]"`;
    expect(through(pipeline, JSON.stringify({ [name]: items })).labels).toEqual({ found: items.at(-1) });
  });
  fc.assert(property);
});

test('logfmt and unpack give back the fields that were written', () => {
  const property = fc.property(fields(text), text, (object, entry) => {
    const pairs = Object.entries<string>(object).map(
      ([name, value]) => `${name}=${/^[aé]*$/.test(value) ? value : JSON.stringify(value)}`,
    );
    expect(through('| logfmt --strict --keep-empty', pairs.join(' ')).labels).toEqual(object);
    expect(through('| unpack', JSON.stringify({ ...object, _entry: entry }))).toMatchObject({
      line: entry,
      labels: object,
    });
  });
  fc.assert(property);
});

test('pattern captures what stands between its literals', () => {
  const property = fc.property(text, text, text, (first, skipped, last) => {
    expect(through('| pattern "> <first> - <_>: <last>"', `> ${first} - ${skipped}: ${last}`).labels).toEqual({
      first,
      last,
    });
  });
  fc.assert(property);
});

test('a string means its text, in a filter and in a template', () => {
  const property = fc.property(text, text, (sought, line) => {
    const quoted = JSON.stringify(sought);
    expect(through(`|= ${quoted}`, line).isKept).toBe(line.includes(sought));
    expect(through(`| line_format ${JSON.stringify(`{{${quoted}}}`)}`, line).line).toBe(sought);
  });
  fc.assert(property);
});

const JSON_LINE = String.raw`{"took":"1.5s","size":"2 KiB","peer":{"ip":"10.0.0.4","ids":[1,"\u00e9"]},"_entry":"a"}`;
const LOGFMT_LINE = String.raw`took=1.5s size=2KB msg="it \"fell\"" peer_ip=10.0.0.4`;
const PIPELINES = [
  '| json | took > 1s and size <= 4MB or peer_ip = ip("10.0.0.0/8") | drop took, size="a"',
  '| logfmt --strict took, why="msg" | label_format slow=took, who=`{{.why | upper | trunc 3}}` | keep slow',
  '| json id="peer.ids[1]" | unpack | decolorize |> "<_>" != ip("::1-::9")',
  '| regexp `(?P<took>\\d+)s` | pattern "<_>size<size>" | line_format `{{if eq .took "5"}}{{replace "a" "b" .size}}{{else}}{{printf "%-4s" __line__}}{{end}}`',
];

test('a damaged line passes through any pipeline, and gives only texts as labels', () => {
  const property = fc.property(fc.constantFrom(...PIPELINES), damaged(JSON_LINE, LOGFMT_LINE), (pipeline, line) => {
    const row = through(pipeline, line);
    expect([row.line, ...Object.values(row.labels)].filter((each) => typeof each !== 'string')).toEqual([]);
  });
  fc.assert(property);
});

test('a damaged pipeline is refused, or runs', () =>
  expectToBearDamage(PIPELINES, (pipeline) => {
    const isLogQuery = parseQuery(`{a="b"} ${pipeline}`).root.type === 'log';
    return isLogQuery && [JSON_LINE, LOGFMT_LINE].map((line) => through(pipeline, line));
  }));

function linksTo(expr, from, to) {
  const pane = { queries: [{ expr }], range: { from, to } };
  return [{ panes: { abc: pane } }, { left: pane }, { left: [from, to, 'Loki', { expr }] }].map((parameters) => {
    const [[name, value]] = Object.entries(parameters);
    return `https://grafana.test/explore?${name}=${encodeURIComponent(JSON.stringify(value))}`;
  });
}

test("a query and its times are read back from each of Grafana's forms of link", () => {
  const time = fc.integer({ min: Date.UTC(2015, 0), max: Date.UTC(2040, 0) });
  const property = fc.property(fc.string({ unit: 'grapheme', minLength: 1 }), time, time, (text, since, until) => {
    for (const link of linksTo(text, String(since), new Date(until).toISOString()))
      expect(fromGrafanaLink(link)).toEqual({ text, since, until });
  });
  fc.assert(property);
});

test('a damaged link is read or refused', () =>
  expectToBearDamage(linksTo('{a="b"}', '1741089430000', 'now'), fromGrafanaLink));
