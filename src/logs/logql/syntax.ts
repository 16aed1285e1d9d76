// What a LogQL query is once it has been read. Pipeline stages are already functions by then.
import type { StreamLabels } from '../labels.ts';
import type { Literal } from '../prefilter.ts';

export interface LabelMatcher {
  label: string;
  operator: '=' | '!=' | '=~' | '!~';
  value: string;
  test: (value: string) => boolean;
}

/** A line on its way through a pipeline. */
export interface PipelineLine {
  line: string;
  readonly stream: StreamLabels;
  /** The same object as `stream` until a stage changes a label. */
  labels: StreamLabels;
}

export interface PipelineStage {
  /** False drops the line. */
  apply(row: PipelineLine): boolean;
  /** A line passes only if it holds one of these. */
  literals?: Literal[];
  /** Later stages may see text that is not in the file. */
  rewritesLine?: boolean;
}

export interface LogQuery {
  type: 'log';
  selector: LabelMatcher[];
  stages: PipelineStage[];
}

export interface Grouping {
  without: boolean;
  labels: string[];
}

export const RANGE_FUNCTIONS = ['count_over_time', 'rate', 'bytes_over_time', 'bytes_rate'] as const;
export const AGGREGATIONS = ['sum', 'avg', 'min', 'max', 'count', 'topk', 'bottomk'] as const;
export type ComparisonOperator = '==' | '!=' | '>' | '>=' | '<' | '<=';
export type Arithmetic = '+' | '-' | '*' | '/' | '%';

export interface RangeQuery {
  type: 'range';
  name: (typeof RANGE_FUNCTIONS)[number];
  log: LogQuery;
  rangeMs: number;
  offsetMs: number;
}

export interface Aggregation {
  type: 'aggregation';
  name: (typeof AGGREGATIONS)[number];
  grouping: Grouping;
  /** How many series `topk` and `bottomk` keep. */
  keep?: number;
  of: MetricQuery;
}

export interface Operation {
  type: 'operation';
  operator: Arithmetic | ComparisonOperator;
  left: MetricQuery;
  right: MetricQuery;
}

/** A bare number applies to every series; `vector(n)` is one series without labels. */
export interface Constant {
  type: 'number' | 'vector';
  value: number;
}

export type MetricQuery = RangeQuery | Aggregation | Operation | Constant;

export interface Query {
  root: LogQuery | MetricQuery;
  /** Every label that the query names, so that costly ones are looked up only when they matter. */
  labelNames: ReadonlySet<string>;
}

// How stages change a line's labels.

export const ERROR_LABEL = '__error__';

export function ownLabels(row: PipelineLine): Map<string, string> {
  if (row.labels === row.stream) row.labels = new Map(row.stream);
  return row.labels as Map<string, string>;
}

/** Adds what a parser found. The stream's own labels, and those of an earlier parser, are never replaced. */
export function addExtracted(row: PipelineLine, fields: Iterable<readonly [string, string]>): void {
  for (const [key, value] of new Map(fields)) {
    const name = row.stream.has(key) ? `${key}_extracted` : key;
    if (name && !row.labels.has(name)) ownLabels(row).set(name, value);
  }
}

/** As in Loki, a line that a stage cannot handle is marked and passed on. */
export function markError(
  row: PipelineLine,
  error: 'JSONParserErr' | 'LogfmtParserErr' | 'LabelFilterErr' | 'TemplateFormatErr',
): void {
  if (error !== 'LabelFilterErr' || !row.labels.has(ERROR_LABEL)) ownLabels(row).set(ERROR_LABEL, error);
}

export function toLabelName(key: string): string {
  return key.trim().replace(/\W/gu, '_').replace(/^\d/, '_$&');
}
