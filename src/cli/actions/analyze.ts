import { resolve } from 'node:path';
import { analyze } from '../../engine/analyze.ts';
import type { Filter } from '../../engine/filter.ts';
import { LIVE_INPUT } from '../../model/collector.ts';
import { UsageError } from '../../model/errors.ts';
import type { Limits } from '../../model/limits.ts';
import type { Report } from '../../model/report.ts';
import { renderBug } from '../../report/bug.ts';
import { meetsFailOn, renderJunit, type FailOn } from '../../report/junit.ts';
import { renderMarkdown } from '../../report/markdown.ts';
import { renderText } from '../../report/text.ts';
import type { LiveFlags } from '../collecting.ts';
import { refuseStrayLiveOptions } from '../options.ts';
import { print, terminalWidth, usesColour } from '../output.ts';
import { refuseUnwritable, writingTo } from '../output-file.ts';
import { withScanProgress } from '../progress.ts';
import { readRuleFiles } from '../rule-files.ts';
import { reportOnRuns, type RunsFlags } from './analyze-runs.ts';

export interface AnalyzeFlags extends Filter, LiveFlags, RunsFlags {
  live?: boolean;
  about?: string;
  format: 'text' | 'json' | 'markdown' | 'junit' | 'html' | 'bug' | 'bug-jira';
  finding?: string;
  output?: string;
  all?: boolean;
  failOn?: FailOn;
  rules?: string[];
  workers?: number;
  limit?: Limits;
  redact?: boolean;
  redactMap?: string;
}

const HOW_TO_GET_AN_INPUT = `analyze needs an input. Any of these will do:
  faultline analyze --live                            the cluster that kubectl or oc talks to
  faultline analyze must-gather.tar.gz                a bundle, from oc adm must-gather or faultline collect
  kubectl describe pod NAME | faultline analyze -     the output of a command, or a log`;

export async function runAnalyze(inputs: string[], flags: AnalyzeFlags): Promise<void> {
  refuseStrayLiveOptions(flags);
  if (inputs.length === 0 && !flags.live) throw new UsageError(HOW_TO_GET_AN_INPUT);
  const { since, until, node, namespace, workers, output, redact, redactMap } = flags;
  if (since !== undefined && until !== undefined && since > until) throw new UsageError('--since is after --until.');
  if (flags.finding !== undefined && !flags.format.startsWith('bug'))
    throw new UsageError('--finding needs --format bug or --format bug-jira.');
  if (output)
    refuseUnwritable(output, [...inputs, ...(flags.rules ?? []), ...(flags.kubeconfig ? [flags.kubeconfig] : [])]);
  if (output && redactMap && resolve(output) === resolve(redactMap)) {
    throw new UsageError('--output and --redact-map name the same file.');
  }
  const forPage = flags.format === 'html';
  const options = {
    since,
    until,
    node,
    namespace,
    workers,
    limits: flags.limit,
    context: forPage,
    timeline: forPage,
    objects: forPage,
  };
  const rules = readRuleFiles(flags.rules);
  const reportOn = (all: string[]): Promise<Report> =>
    withScanProgress((onProgress) =>
      analyze(all, { ...options, about: flags.about, redact, redactMap, rules, onProgress }),
    );
  const report = await (flags.live ? reportOnLive(inputs, flags, reportOn) : reportOnRuns(inputs, flags, reportOn));
  if (flags.failOn && meetsFailOn(report, flags.failOn)) process.exitCode = 1;
  const text = await render(report, flags);
  if (!output) return print(text);
  const { writeWholeFile } = await import('../../bundle/scratch.ts');
  await writingTo(output, () => writeWholeFile(output, text));
}

async function reportOnLive(
  inputs: string[],
  flags: LiveFlags,
  reportOn: (inputs: string[]) => Promise<Report>,
): Promise<Report> {
  const [{ withScratchFolder }, { collectWithProgress }] = await Promise.all([
    import('../../bundle/scratch.ts'),
    import('../collecting.ts'),
  ]);
  return withScratchFolder(async (folder) => {
    await collectWithProgress(folder, { ...flags, withoutPreflight: true });
    const report = await reportOn([folder, ...inputs]);
    return { ...report, inputs: report.inputs.with(0, LIVE_INPUT) };
  });
}

async function render(report: Report, { format, all, failOn, output, finding }: AnalyzeFlags): Promise<string> {
  switch (format) {
    case 'json':
      return `${JSON.stringify(report, null, 2)}\n`;
    case 'markdown':
      return renderMarkdown(report, { all });
    case 'bug':
      return renderBug(report, { finding });
    case 'bug-jira':
      return renderBug(report, { finding, markup: 'jira' });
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
