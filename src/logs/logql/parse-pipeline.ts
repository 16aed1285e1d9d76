import { stripVTControlCharacters } from 'node:util';
import { jsonPathStage, jsonStage, parseJsonPath, unpackStage } from './json.ts';
import { readLabelFilter, readMatcher } from './label-filter.ts';
import { readLineFilter } from './line-filter.ts';
import { logfmtStage } from './logfmt.ts';
import { patternStage, regexpStage } from './pattern.ts';
import { ERROR_LABEL, markError, ownLabels } from './row.ts';
import type { Scanner } from './scanner.ts';
import type { LabelMatcher, PipelineLine, PipelineStage } from './syntax.ts';
import { compileTemplate, type Template } from './template.ts';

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

export function readSelector(scanner: Scanner): LabelMatcher[] {
  scanner.expect('{', 'a selector such as {namespace="default"}');
  if (scanner.take('}')) return [];
  const matchers = scanner.list(() => readMatcher(scanner, scanner.label()));
  scanner.expect('}', '"," or "}"');
  return matchers;
}

export function readStages(scanner: Scanner): PipelineStage[] {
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
