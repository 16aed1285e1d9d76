import { inputAt, joinInputs } from '../../engine/analyze.ts';
import type { JoinedCluster } from '../../engine/cluster/cluster.ts';
import type { Knowledge } from '../../engine/knowledge.ts';
import { LIVE_INPUT } from '../../model/collector.ts';
import { UsageError } from '../../model/errors.ts';
import type { Limits } from '../../model/limits.ts';
import { withScanProgress } from '../analyze/scan-progress.ts';
import type { LiveFlags } from '../live/collecting.ts';
import { refuseStrayLiveOptions } from '../options.ts';
import { tuneForShortRun } from '../tuning.ts';

export interface ReadingFlags extends LiveFlags {
  live?: boolean;
  limit?: Limits;
}

/** Reads the inputs, and with `--live` the running cluster before them. `usage` is the command up to its inputs. */
export async function withCluster<T>(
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
    tuneForShortRun();
    return use(await read(inputs), inputs);
  }
  const [{ withScratchFolder }, { collectWithProgress }] = await Promise.all([
    import('../../bundle/scratch.ts'),
    import('../live/collecting.ts'),
  ]);
  return withScratchFolder(async (folder) => {
    await collectWithProgress(folder, flags);
    return use(await read([folder, ...inputs]), [LIVE_INPUT, ...inputs]);
  });
}
