import { existsSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { analyze } from '../../engine/analyze.ts';
import type { Filter } from '../../engine/filter.ts';
import { messageOf, UsageError } from '../../model/errors.ts';
import type { Limits } from '../../model/limits.ts';
import type { Report } from '../../model/report.ts';
import { meetsFailOn, renderJunit, type FailOn } from '../../report/junit.ts';
import { renderMarkdown } from '../../report/markdown.ts';
import { renderText } from '../../report/text.ts';
import { print, terminalWidth, usesColour } from '../output.ts';
import { tuneForShortRun } from '../tuning.ts';
import { readRuleFiles } from './rule-files.ts';
import { withScanProgress } from './scan-progress.ts';

export interface AnalyzeFlags extends Filter {
  format: 'text' | 'json' | 'markdown' | 'junit' | 'html';
  output?: string;
  all?: boolean;
  failOn?: FailOn;
  rules?: string[];
  workers?: number;
  limit?: Limits;
  redact?: boolean;
  redactMap?: string;
}

export async function runAnalyze(inputs: string[], flags: AnalyzeFlags): Promise<void> {
  const { since, until, node, namespace, workers, output, redact, redactMap } = flags;
  if (since !== undefined && until !== undefined && since > until) throw new UsageError('--since is after --until.');
  if (output) refuseToOverwrite([...inputs, ...(flags.rules ?? [])], output);
  if (output && redactMap && resolve(output) === resolve(redactMap)) {
    throw new UsageError('--output and --redact-map name the same file.');
  }
  tuneForShortRun();
  const forPage = flags.format === 'html';
  const options = { since, until, node, namespace, workers, limits: flags.limit, context: forPage, timeline: forPage };
  const report = await withScanProgress((onProgress) =>
    analyze(inputs, { ...options, redact, redactMap, rules: readRuleFiles(flags.rules), onProgress }),
  );
  if (flags.failOn && meetsFailOn(report, flags.failOn)) process.exitCode = 1;
  const text = await render(report, flags);
  if (!output) return print(text);
  try {
    writeFileSync(output, text);
  } catch (error) {
    throw new UsageError(`cannot write the report to ${output}: ${messageOf(error)}`);
  }
}

async function render(report: Report, { format, all, failOn, output }: AnalyzeFlags): Promise<string> {
  switch (format) {
    case 'json':
      return `${JSON.stringify(report, null, 2)}\n`;
    case 'markdown':
      return renderMarkdown(report, { all });
    case 'html': {
      const [{ renderHtml }, { pageAssets }] = await Promise.all([
        import('../../report/html.ts'),
        import('../../server/assets.ts'),
      ]);
      return renderHtml(report, pageAssets('report'));
    }
    case 'junit':
      return renderJunit(report, failOn);
    default:
      return renderText(report, output ? { all } : { all, width: terminalWidth(), colour: usesColour() });
  }
}

// A report that is written into an input would also be read as evidence the next time.
function refuseToOverwrite(inputs: string[], output: string): void {
  const realPath = (path: string): string => (existsSync(path) ? realpathSync(path) : resolve(path));
  const target = existsSync(output) ? realPath(output) : join(realPath(dirname(output)), basename(output));
  const input = inputs.find((each) => each !== '-' && `${target}${sep}`.startsWith(join(realPath(each), sep)));
  if (input) throw new UsageError(`${output} is an input, or inside one (${input}); give --output another place.`);
}
