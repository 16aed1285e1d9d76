import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { commandAt, generated, realGather, repeatedGather } from '../inputs.js';
import { compare, faultline, firstGrep, WORK } from '../measure.js';

const FIRST_RELEASE = '3710ae0';

export default function* rows() {
  const gather = realGather('mg-gcp-ovn');
  const againstGrep = (folder) => ({ command: faultline('analyze', folder), baseline: firstGrep(folder) });
  yield compare('`analyze` mg-gcp-ovn', { ...againstGrep(gather), maxRatio: 8, maxMb: 300 });
  yield compare(`\`analyze\` mg-gcp-ovn, against commit ${FIRST_RELEASE}`, {
    command: faultline('analyze', gather),
    baseline: [...commandAt(FIRST_RELEASE), 'analyze', gather],
    by: 'wall',
    maxRatio: 0.6,
  });

  const large = compare('`analyze` 1 GB of logs', {
    ...againstGrep(repeatedGather()),
    maxRatio: 4,
    maxMb: 400,
    runs: 3,
  });
  yield { ...large, result: `${large.result}; ${(large.cpu / large.wall).toFixed(1)} cores busy` };

  const archive = generated('mg-gcp-ovn.tar.gz', (path) => execFileSync('tar', ['czf', path, '-C', gather, '.']));
  // Each run unpacks into a new folder, so that removing the last one is not timed.
  const unpackFirst =
    'folder=$(mktemp -d "$0/unpacked-XXXXXX") && tar xzf "$1" -C "$folder" && shift && "$@" "$folder"';
  const scratch = join(WORK, 'unpacked');
  mkdirSync(scratch, { recursive: true });
  yield compare('`analyze` mg-gcp-ovn as tar.gz', {
    command: faultline('analyze', archive),
    baseline: ['sh', '-c', unpackFirst, scratch, archive, ...faultline('analyze')],
    by: 'wall',
    maxRatio: 1,
  });
  rmSync(scratch, { recursive: true });
}
