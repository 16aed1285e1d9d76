// The two parsers that take a description of the line: `pattern`, which the `|>` filter shares, and `regexp`.
import { compileUserRegex } from '../../formats/user-regex.ts';
import { mostSelective, type TextTest } from './regex.ts';
import { addExtracted, type PipelineStage } from './syntax.ts';

/** `prefix<name>until<name>until…`; only the last capture may have nothing after it. */
interface Pattern {
  prefix: string;
  captures: { name: string; until: string }[];
}

function parsePattern(text: string): Pattern {
  const [prefix = '', ...rest] = text.split(/<([A-Za-z_]\w*)>/);
  const captures: Pattern['captures'] = [];
  for (let index = 0; index < rest.length; index += 2) captures.push({ name: rest[index]!, until: rest[index + 1]! });
  const touching = captures.slice(0, -1).find(({ until }) => until === '');
  if (touching) throw new Error(`expected text between <${touching.name}> and the next capture`);
  return { prefix, captures };
}

export function patternStage(text: string): PipelineStage {
  const { prefix, captures } = parsePattern(text);
  const names = captures.map(({ name }) => name).filter((name) => name !== '_');
  if (names.length === 0) throw new Error('expected at least one named capture, such as <status>');
  if (new Set(names).size < names.length) throw new Error('expected each capture to have a name of its own');
  return {
    apply(row) {
      const { line } = row;
      if (line === '' || !line.startsWith(prefix)) return true;
      const fields: [string, string][] = [];
      let at = prefix.length;
      for (const { name, until } of captures) {
        const end = until ? line.indexOf(until, at) : -1;
        if (name !== '_') fields.push([name, line.slice(at, end < 0 ? undefined : end)]);
        if (end < 0) break;
        at = end + until.length;
      }
      addExtracted(row, fields);
      return true;
    },
  };
}

/** As in Loki, `<_>` must match something, and the pattern must reach the end of the line but need not start it. */
export function patternTest(text: string): TextTest {
  const { prefix, captures } = parsePattern(text);
  if (captures.some(({ name }) => name !== '_')) throw new Error('expected only <_> in a pattern filter');
  return {
    literals: mostSelective([[{ text: prefix }], ...captures.map(({ until }) => [{ text: until }])]),
    test(line) {
      if (line === '' || text === '') return line === text;
      if (!line.includes(prefix)) return false;
      let at = line.indexOf(prefix) + prefix.length;
      for (const { until } of captures) {
        if (until === '') return at < line.length;
        const end = line.indexOf(until, at);
        if (end <= at) return false;
        at = end + until.length;
      }
      return at === line.length;
    },
  };
}

export function regexpStage(source: string): PipelineStage {
  const regex = compileUserRegex(source);
  const groups = Object.entries(regex.namedGroups());
  if (groups.length === 0) throw new Error('expected at least one named group, such as (?P<status>\\d+)');
  return {
    apply(row) {
      // Testing is far cheaper than capturing, and most lines do not match.
      if (!regex.test(row.line)) return true;
      const match = regex.matcher(row.line);
      match.find();
      addExtracted(
        row,
        groups.map(([name, index]) => [name, match.group(index) ?? '']),
      );
      return true;
    },
  };
}
