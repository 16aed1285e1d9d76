// `redact` of a real gather against `analyze` of it.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { realGather } from '../inputs.js';
import { compare, faultline, WORK } from '../measure.js';

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());

/** How many files hold one of the strings that `list` has a line for. */
function filesHolding(list, folder) {
  const { status, stdout, stderr } = spawnSync('rg', ['-uuu', '-l', '-F', '-f', list, folder], { encoding: 'utf8' });
  if (status !== 0 && status !== 1) throw new Error(`rg failed: ${stderr}`);
  return stdout.split('\n').length - 1;
}

export default function* rows() {
  const gather = realGather('mg-gcp-ovn');
  const scratch = join(WORK, 'redacted');
  rmSync(scratch, { recursive: true, force: true });
  mkdirSync(scratch);
  // Each run writes into a new folder, so that removing the last one is not timed.
  const row = compare('`redact` mg-gcp-ovn, against `analyze`', {
    command: ['sh', '-c', 'exec "$@" --output "$(mktemp -d "$0/XXXXXX")"', scratch, ...faultline('redact', gather)],
    baseline: faultline('analyze', gather),
    maxRatio: 4,
    runs: 3,
  });

  const [copy] = readdirSync(scratch).map((name) => join(scratch, name));
  const originals = filesIn(gather);
  const nodes = originals.filter(({ parentPath }) => parentPath.endsWith('cluster-scoped-resources/core/nodes'));
  const names = nodes.flatMap(({ parentPath, name }) => [
    name.replace(/\.yaml$/, ''),
    /address: (10\.[\d.]+)/.exec(readFileSync(join(parentPath, name), 'utf8'))[1],
  ]);
  const list = join(scratch, 'names.txt');
  writeFileSync(list, names.join('\n'));
  const [before, after] = [gather, copy].map((folder) => filesHolding(list, folder));
  const isWhole = filesIn(copy).length >= originals.length;
  rmSync(scratch, { recursive: true });
  yield {
    ...row,
    result: `${row.result}; a node's name or address is in ${before} files before and ${after} after`,
    met: row.met && isWhole && before > 0 && after === 0,
  };
}
