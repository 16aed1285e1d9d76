import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { generated, realGather } from '../inputs.js';
import { compare, faultline, WORK } from '../measure.js';

// omc needs about 2, 12 and 30 times this baseline.
const MOST_TIMES_THE_BASELINE = [
  ['get co', 1.5],
  ['get pods -A -o wide', 3],
  ['get events -A', 4],
];
const RUNS = 11;

export default function* browse() {
  const folder = realGather('mg-aws');
  const env = {
    XDG_STATE_HOME: join(WORK, 'state'),
    XDG_CACHE_HOME: join(WORK, 'cache'),
    FAULTLINE_BUNDLE: '',
  };
  const onFolder = (words) => faultline(...words.split(' '), '--bundle', folder);
  const baseline = ['rg', '-c', '-F', 'error', folder];
  for (const [words, maxRatio] of MOST_TIMES_THE_BASELINE) {
    yield compare(`${words} on mg-aws, against rg -c -F error`, {
      command: onFolder(words),
      baseline,
      maxRatio,
      runs: RUNS,
      env,
    });
  }

  const archive = generated('mg-aws.tar.gz', (path) => execFileSync('tar', ['czf', path, '-C', folder, '.']));
  const [program, ...args] = faultline('use', archive);
  execFileSync(program, args, { env: { ...process.env, ...env } });
  const words = 'get pods -A -o wide';
  // The margin is for noise: both read the same files.
  const against = { baseline: onFolder(words), maxRatio: 1.1, runs: RUNS, env };
  yield compare(`${words} after use of an archive, against the folder`, {
    command: faultline(...words.split(' ')),
    ...against,
  });
}
