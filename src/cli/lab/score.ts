import { findCaptures, score } from '../../lab/kubernetes/sweep/score.ts';
import { FORMS, type Form } from '../../lab/kubernetes/sweep/truth.ts';
import { scoreLines } from '../../lab/text.ts';
import { printAs, warn } from '../output.ts';
import { startProgress } from '../progress.ts';

export async function scoreCaptures(folders: string[], flags: { form?: Form; format: string }): Promise<void> {
  const captures = await findCaptures(folders);
  const forms = flags.form ? [flags.form] : (Object.keys(FORMS) as Form[]);
  const progress = startProgress();
  const result = await score(captures, forms, (doing) => progress.update(doing, 0)).finally(() => progress.clear());
  for (const problem of result.problems) warn(problem);
  if (result.problems.length > 0) process.exitCode = 2;
  else if (result.results.some(({ misses }) => misses.length > 0)) process.exitCode = 1;
  await printAs(flags.format, result, scoreLines);
}
