import { resolve } from 'node:path';
import { withScratchFolder } from '../../bundle/scratch.ts';
import { writeArchive, writeRedactedArchive } from '../../live/archive.ts';
import { clusterRoles } from '../../live/resources.ts';
import { UsageError } from '../../model/errors.ts';
import type { Problem } from '../../model/evidence.ts';
import { plural, printable, shellWord } from '../../model/words.ts';
import { collectWithProgress, type LiveFlags } from '../collecting.ts';
import { print, warn } from '../output.ts';
import { refuseUnwritable, writingTo } from '../output-file.ts';

export interface CollectFlags extends LiveFlags {
  output?: string;
  printRoles?: boolean;
  redact?: boolean;
  redactMap?: string;
}

export async function runCollect(flags: CollectFlags): Promise<void> {
  const { output, redact, redactMap: mapFile } = flags;
  if (flags.printRoles) return print(clusterRoles());
  if (!output) throw new UsageError('name the archive to write, as in --output cluster.tar.gz.');
  refuseUnwritable(output, flags.kubeconfig ? [flags.kubeconfig] : []);
  if (mapFile && resolve(mapFile) === resolve(output)) {
    throw new UsageError('--output and --redact-map name the same file.');
  }
  const onProblem = ({ file, reason }: Problem): void => warn(`${file}: ${reason}`);
  const { objects, logs, outage, gaps } = await withScratchFolder(async (folder) => {
    const collected = await collectWithProgress(folder, flags);
    await writingTo(output, () =>
      redact ? writeRedactedArchive(folder, output, { mapFile, onProblem }) : writeArchive(folder, output),
    );
    return collected;
  });
  if (outage) warn(`the API server is in trouble (${outage.message}). The archive records that, and may lack much.`);
  const unread = gaps.find(({ what }) => /^(?:metrics from|the metric) /.test(what));
  if (unread) warn(`${unread.what} could not be read (${unread.message}).`);
  const lines = [
    `Wrote ${plural(objects, 'object')} and ${plural(logs, 'log')} to ${output}.`,
    `faultline analyze ${shellWord(output)} gives the report${gaps.length > 0 ? ', and says what was not gathered' : ''}.`,
  ];
  await print(`${printable(lines.join('\n'))}\n`);
}
