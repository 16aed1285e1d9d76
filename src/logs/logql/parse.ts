// Written by hand, because Grafana's lezer grammar tells where a query is wrong but not what was expected there.
import { stripVTControlCharacters } from 'node:util';
import { parseNumber } from '../../formats/go-values.ts';
import { parseDuration } from '../../formats/time.ts';
import { readLabelFilter, readLineFilter, readMatcher } from './filters.ts';
import { jsonPathStage, jsonStage, parseJsonPath, unpackStage } from './json.ts';
import { logfmtStage } from './logfmt.ts';
import { patternStage, regexpStage } from './pattern.ts';
import { Scanner } from './scanner.ts';
import {
  AGGREGATIONS,
  ERROR_LABEL,
  markError,
  ownLabels,
  RANGE_FUNCTIONS,
  type Aggregation,
  type Grouping,
  type LabelMatcher,
  type LogQuery,
  type MetricQuery,
  type Operation,
  type PipelineLine,
  type PipelineStage,
  type Query,
  type RangeQuery,
} from './syntax.ts';
import { compileTemplate, type Template } from './template.ts';

const UNSUPPORTED_FUNCTIONS = [
  ...'sum avg min max first last stdvar stddev quantile absent'.split(' ').map((name) => `${name}_over_time`),
  ...'rate_counter stddev stdvar sort sort_desc approx_topk label_replace variants'.split(' '),
];
/** From the loosest binding to the tightest. */
const OPERATORS: Operation['operator'][][] = [
  ['==', '!=', '>=', '<=', '>', '<'],
  ['+', '-'],
  ['*', '/', '%'],
];

/** Throws a UsageError that points at the first thing that is wrong or unsupported. */
export function parseQuery(text: string): Query {
  const scanner = new Scanner(text);
  const isLog = scanner.peek(/[(\s]*\{|[|!]/y);
  const root = isLog ? readLogQuery(scanner) : readOperation(scanner);
  if (!scanner.atEnd) {
    scanner.failExpecting(isLog ? 'a line filter such as |= "text", or | and a stage' : 'an operator or the end');
  }
  return { root, labelNames: scanner.labelNames };
}

function readLogQuery(scanner: Scanner): LogQuery {
  if (scanner.take('(')) {
    const inner = scanner.nested(() => readLogQuery(scanner));
    scanner.expect(')');
    return inner;
  }
  // As with `logcli --stdin`, a pipeline may stand alone.
  const selector = scanner.peek(/[|!]/y) ? [] : readSelector(scanner);
  return { type: 'log', selector, stages: readStages(scanner) };
}

function readOperation(scanner: Scanner, level = 0): MetricQuery {
  const operators = OPERATORS[level];
  if (!operators) return scanner.nested(() => readTerm(scanner));
  const left = readOperation(scanner, level + 1);
  const continued = (sofar: MetricQuery): MetricQuery => {
    scanner.refuse('and', 'or', 'unless', '^');
    const operator = scanner.take(...operators);
    if (!operator) return sofar;
    scanner.refuse('bool', 'on', 'ignoring');
    const right = readOperation(scanner, level + 1);
    return scanner.nested(() => continued({ type: 'operation', operator, left: sofar, right }));
  };
  return continued(left);
}

function readTerm(scanner: Scanner): MetricQuery {
  if (scanner.peek(/\(/y)) return parenthesised(scanner, () => readOperation(scanner));
  if (scanner.peek(/[\d.+-]/y)) return { type: 'number', value: readNumber(scanner) };
  if (scanner.take('vector')) return { type: 'vector', value: parenthesised(scanner, () => readNumber(scanner)) };
  const range = scanner.take(...RANGE_FUNCTIONS);
  if (range) return parenthesised(scanner, () => readRange(scanner, range));
  const aggregation = scanner.take(...AGGREGATIONS);
  if (aggregation) return readAggregation(scanner, aggregation);
  scanner.refuse(...UNSUPPORTED_FUNCTIONS);
  if (scanner.peek(/\{/y)) scanner.fail('expected count_over_time(…) or rate(…) around this selector');
  const expected = 'a selector such as {namespace="default"}, a filter such as |= "text", or a function such as rate';
  return scanner.failExpecting(expected, [...RANGE_FUNCTIONS, ...AGGREGATIONS]);
}

function readRange(scanner: Scanner, name: RangeQuery['name']): RangeQuery {
  const log = readLogQuery(scanner);
  scanner.expect('[', 'a range such as [5m]');
  const rangeMs = readDuration(scanner);
  scanner.expect(']');
  const offsetMs = scanner.take('offset') ? readDuration(scanner) : 0;
  // The pipeline may also follow the range.
  log.stages.push(...readStages(scanner));
  return { type: 'range', name, log, rangeMs, offsetMs };
}

function readAggregation(scanner: Scanner, name: Aggregation['name']): Aggregation {
  const before = readGrouping(scanner);
  const { keep, of } = parenthesised(scanner, () => {
    if (!name.endsWith('k')) return { keep: undefined, of: readOperation(scanner) };
    if (!scanner.peek(/[1-9]\d*\b(?!\.)/y)) scanner.failExpecting('the number of series to keep');
    const count = readNumber(scanner);
    scanner.expect(',');
    return { keep: count, of: readOperation(scanner) };
  });
  const grouping = before ?? readGrouping(scanner) ?? { without: false, labels: [] };
  return { type: 'aggregation', name, grouping, keep, of };
}

function readGrouping(scanner: Scanner): Grouping | undefined {
  const word = scanner.take('by', 'without');
  if (!word) return undefined;
  const labels = parenthesised(scanner, () => (scanner.peek() ? scanner.list(() => scanner.label()) : []));
  return { without: word === 'without', labels };
}

function parenthesised<Result>(scanner: Scanner, read: () => Result): Result {
  scanner.expect('(');
  const result = read();
  scanner.expect(')');
  return result;
}

function readNumber(scanner: Scanner): number {
  return readQuantity(scanner, 'a number', parseNumber);
}

function readDuration(scanner: Scanner): number {
  return readQuantity(scanner, 'a duration such as 5m', (text) => parseDuration(text) || undefined);
}

function readQuantity(scanner: Scanner, expected: string, parse: (text: string) => number | undefined): number {
  const { position } = scanner;
  const text = scanner.quantity(expected);
  return parse(text) ?? scanner.fail(`expected ${expected}, found ${text}`, position);
}

const STAGES: Record<string, (scanner: Scanner) => PipelineStage> = {
  json: (scanner) => (scanner.peek() ? jsonPathStage(readExtractions(scanner, parseJsonPath)) : jsonStage()),
  logfmt: readLogfmt,
  regexp: (scanner) => scanner.string(regexpStage),
  pattern: (scanner) => scanner.string(patternStage),
  unpack: unpackStage,
  line_format: readLineFormat,
  label_format: readLabelFormat,
  decolorize: () => rewriting(({ line }) => stripVTControlCharacters(line)),
  drop: (scanner) => readLabelChoice(scanner, 'drop'),
  keep: (scanner) => readLabelChoice(scanner, 'keep'),
};
const LABEL_FILTER = /\(|[A-Za-z_]\w*\s*(?:[=<>]|![=~])/y;

function readSelector(scanner: Scanner): LabelMatcher[] {
  scanner.expect('{', 'a selector such as {namespace="default"}');
  if (scanner.take('}')) return [];
  const matchers = scanner.list(() => readMatcher(scanner, scanner.label()));
  scanner.expect('}', '"," or "}"');
  return matchers;
}

function readStages(scanner: Scanner): PipelineStage[] {
  const stages: PipelineStage[] = [];
  for (;;) {
    const stage = readLineFilter(scanner) ?? (scanner.take('|') && readStage(scanner));
    if (!stage) return stages;
    stages.push(stage);
  }
}

function readStage(scanner: Scanner): PipelineStage {
  const names = Object.keys(STAGES);
  const name = scanner.take(...names);
  if (name) return STAGES[name]!(scanner);
  if (scanner.peek(LABEL_FILTER)) return { apply: readLabelFilter(scanner) };
  scanner.refuse('unwrap', 'distinct');
  return scanner.failExpecting(`a label filter such as level="error", or one of ${names.join(', ')}`, names);
}

/** `name="source", name`; a name alone is its own source. */
function readExtractions<Source>(scanner: Scanner, parse: (text: string) => Source): [string, Source][] {
  return scanner.list(() => {
    const name = scanner.label();
    return [name, scanner.take('=') ? scanner.string(parse) : parse(name)];
  });
}

function readLogfmt(scanner: Scanner): PipelineStage {
  const flags = new Set<string>();
  while (scanner.peek(/--/y)) {
    flags.add(scanner.take('--strict', '--keep-empty') ?? scanner.failExpecting('--strict or --keep-empty'));
  }
  const wanted = scanner.peek() ? readExtractions(scanner, String) : [];
  return logfmtStage({ strict: flags.has('--strict'), keepEmpty: flags.has('--keep-empty'), wanted });
}

function readTemplate(scanner: Scanner): (row: PipelineLine) => string | undefined {
  const template: Template = scanner.string((source) => compileTemplate(source, scanner.labelNames));
  return (row) => {
    try {
      return template(row);
    } catch {
      markError(row, 'TemplateFormatErr');
      return undefined;
    }
  };
}

function readLineFormat(scanner: Scanner): PipelineStage {
  const render = readTemplate(scanner);
  return rewriting((row) => render(row) ?? row.line);
}

function rewriting(rewrite: (row: PipelineLine) => string): PipelineStage {
  return {
    rewritesLine: true,
    apply(row) {
      row.line = rewrite(row);
      return true;
    },
  };
}

/** `new=old` renames a label; `name="template"` sets one. */
function readLabelFormat(scanner: Scanner): PipelineStage {
  const changes = scanner.list(() => {
    const name = scanner.label();
    scanner.expect('=');
    if (!scanner.peek()) return { name, valueIn: readTemplate(scanner) };
    const from = scanner.label();
    return { name, from, valueIn: ({ labels }: PipelineLine) => labels.get(from) };
  });
  return {
    apply(row) {
      const values = changes.map(({ valueIn }) => valueIn(row));
      for (const [index, { name, from }] of changes.entries()) {
        if (values[index] === undefined) continue;
        if (from) ownLabels(row).delete(from);
        ownLabels(row).set(name, values[index]);
      }
      return true;
    },
  };
}

function readLabelChoice(scanner: Scanner, action: 'drop' | 'keep'): PipelineStage {
  const listed = scanner.list((): Pick<LabelMatcher, 'label' | 'test'> => {
    const label = scanner.label();
    return scanner.peek(/=|![=~]/y) ? readMatcher(scanner, label) : { label, test: () => true };
  });
  return {
    apply(row) {
      for (const [name, value] of row.labels) {
        const isListed = listed.some((each) => each.label === name && each.test(value));
        if (action === 'drop' ? isListed : !isListed && name !== ERROR_LABEL) ownLabels(row).delete(name);
      }
      return true;
    },
  };
}
