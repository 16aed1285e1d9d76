// The library API. What is exported here stays compatible from release to release.
export { analyze, type AnalyzeOptions } from './engine/analyze.ts';
export type { RuleSource } from './engine/knowledge.ts';
export type { ScanProgress } from './engine/scan/scan.ts';
export type * from './model/answer.ts';
export type { Entity } from './model/entity.ts';
export { UsageError } from './model/errors.ts';
export type { Evidence, Problem } from './model/evidence.ts';
export { DEFAULT_LIMITS, type Limits } from './model/limits.ts';
export type * from './model/path.ts';
export type * from './model/preflight.ts';
export type * from './model/report.ts';
export { renderBug, type BugOptions } from './report/bug.ts';
export { renderJunit } from './report/junit.ts';
export { renderMarkdown } from './report/markdown.ts';
export { renderText } from './report/text.ts';
export type { TextOptions } from './report/text-layout.ts';
