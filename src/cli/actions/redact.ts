import { UsageError } from '../../model/errors.ts';
import type { Limits } from '../../model/limits.ts';
import { plural, printable } from '../../model/words.ts';
import { writeRedactedCopy } from '../../redact/copy.ts';
import { liesIn } from '../../redact/places.ts';
import { tuneForLongRun } from '../launch/tuning.ts';
import { print, warn } from '../output.ts';
import { startProgress } from '../progress.ts';

export interface RedactFlags {
  output: string;
  map?: string;
  limit?: Limits;
}

export async function runRedact(inputs: string[], { output, map: mapFile, limit }: RedactFlags): Promise<void> {
  if (mapFile && liesIn(mapFile, output)) {
    throw new UsageError(`${mapFile} lies in the copy, and would be shared with it. Give --map another place.`);
  }
  tuneForLongRun();
  const bar = startProgress();
  const incomplete = new Set<string>();
  let surveyed = 0;
  const written = await writeRedactedCopy(inputs, output, {
    limits: limit,
    mapFile,
    onSurveyed: () => bar.update(`looking for names in ${plural(++surveyed, 'file')}`, 0),
    onWritten: (files) => bar.update(`writing ${output}`, files, surveyed),
    onProblem({ file, reason }) {
      incomplete.add(file);
      bar.clear();
      warn(`${file}: ${reason}`);
    },
  }).finally(bar.clear);
  const lines = [
    `Wrote ${plural(written, 'redacted file')} to ${output}.`,
    ...(incomplete.size > 0 ? [`Left out, wholly or in part: ${plural(incomplete.size, 'file')}.`] : []),
    ...(mapFile ? [`${mapFile} undoes the stand-ins; do not share it.`] : []),
    'Redaction goes by patterns and can miss things. Search the copy before you share it.',
  ];
  await print(`${printable(lines.join('\n'))}\n`);
}
