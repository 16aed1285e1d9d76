// How stages change a line's labels.
import type { PipelineLine } from './syntax.ts';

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
