// `why` and `preflight`.
import { inputAt, joinInputs } from '../../engine/analyze.ts';
import type { JoinedCluster } from '../../engine/cluster/cluster.ts';
import type { Filter } from '../../engine/filter.ts';
import { judge } from '../../engine/judge/judge.ts';
import { loadKnowledge, type Knowledge } from '../../engine/knowledge.ts';
import { LIVE_INPUT } from '../../model/collector.ts';
import { UsageError } from '../../model/errors.ts';
import type { Limits } from '../../model/limits.ts';
import type { Preflight } from '../../model/preflight.ts';
import { shellWord } from '../../model/words.ts';
import {
  preflight,
  preflightKnowledge,
  refuseUnknownChecks,
  type PreflightOptions,
} from '../../preflight/preflight.ts';
import { fails, renderPreflight, renderPreflightJunit, type PreflightFailOn } from '../../report/preflight.ts';
import { Screen } from '../../report/text-layout.ts';
import { renderAnswer } from '../../report/why.ts';
import { why } from '../../why/why.ts';
import type { LiveFlags } from '../collecting.ts';
import { refuseStrayLiveOptions } from '../options.ts';
import { print, printJson, terminalWidth, usesColour } from '../output.ts';
import { refuseUnwritable, writingTo } from '../output-file.ts';
import { withScanProgress } from '../progress.ts';
import { readRuleFiles } from '../rule-files.ts';

export interface WhyFlags extends ReadingFlags, Filter {
  format: 'text' | 'json';
  rules?: string[];
}

export async function runWhy(question: string, inputs: string[], flags: WhyFlags): Promise<void> {
  const { since, until, node, namespace } = flags;
  const knowledge = await loadKnowledge(readRuleFiles(flags.rules));
  const { answer, report } = await withCluster(
    `why ${shellWord(question)}`,
    inputs,
    { ...flags, withoutPreflight: true },
    knowledge,
    (cluster, names) => why(question, { cluster, findings: judge(cluster) }, names, { since, until, node, namespace }),
  );
  if (flags.format === 'json') return printJson(answer);
  return print(renderAnswer(answer, report, new Screen(terminalWidth(), usesColour())));
}

export interface PreflightFlags extends ReadingFlags, PreflightOptions {
  format: 'text' | 'json' | 'junit';
  output?: string;
  all?: boolean;
  failOn?: PreflightFailOn;
}

export async function runPreflight(inputs: string[], flags: PreflightFlags): Promise<void> {
  const { output, failOn, kubeconfig } = flags;
  refuseUnknownChecks(flags.skip);
  if (output) refuseUnwritable(output, [...inputs, ...(kubeconfig ? [kubeconfig] : [])]);
  const reading = flags.live ? { ...flags, maxLogs: 0 } : flags;
  const result = await withCluster('preflight', inputs, reading, await preflightKnowledge(), (cluster, names) =>
    preflight(cluster, names, flags),
  );
  if (failOn && result.checks.some((check) => fails(check, failOn))) process.exitCode = 1;
  const text = render(result, flags);
  if (!output) return print(text);
  const { writeWholeFile } = await import('../../bundle/scratch.ts');
  await writingTo(output, () => writeWholeFile(output, text));
}

function render(result: Preflight, { format, failOn, all, output }: PreflightFlags): string {
  if (format === 'json') return `${JSON.stringify(result, null, 2)}\n`;
  if (format === 'junit') return renderPreflightJunit(result, failOn);
  return renderPreflight(result, output ? new Screen(120, false) : new Screen(terminalWidth(), usesColour()), all);
}

export interface ReadingFlags extends LiveFlags {
  live?: boolean;
  limit?: Limits;
}

/** Reads the inputs, and with `--live` the running cluster before them. `usage` is the command up to its inputs. */
async function withCluster<T>(
  usage: string,
  inputs: string[],
  flags: ReadingFlags,
  knowledge: Knowledge,
  use: (cluster: JoinedCluster, names: string[]) => T,
): Promise<T> {
  const read = (all: string[]): Promise<JoinedCluster> =>
    withScanProgress((onProgress) => joinInputs(all.map(inputAt), knowledge, { limits: flags.limit, onProgress }));
  refuseStrayLiveOptions(flags);
  if (!flags.live) {
    if (inputs.length === 0)
      throw new UsageError(
        `give an input, as in \`faultline ${usage} must-gather.tar.gz\`, or --live for a running cluster.`,
      );
    return use(await read(inputs), inputs);
  }
  const [{ withScratchFolder }, { collectWithProgress }] = await Promise.all([
    import('../../bundle/scratch.ts'),
    import('../collecting.ts'),
  ]);
  return withScratchFolder(async (folder) => {
    await collectWithProgress(folder, flags);
    return use(await read([folder, ...inputs]), [LIVE_INPUT, ...inputs]);
  });
}
