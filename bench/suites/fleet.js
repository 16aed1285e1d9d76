// 10,000 generated runs, over 2 GB. FAULTLINE_BENCH_RUNS changes their number; the targets hold only at full size.
import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { JOBS, planFleet, RARE_MESSAGE, writeFleet } from '../../test/fleet/generate.js';
import { generated } from '../inputs.js';
import { faultline, measure, measureInTurns, WORK } from '../measure.js';

const RUNS = Number(process.env.FAULTLINE_BENCH_RUNS ?? 10_000);
const SIZES = { logBytes: 190_000, tests: 120 };

const megabytesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .reduce((sum, entry) => sum + statSync(join(entry.parentPath, entry.name)).size / 1e6, 0);

function ingest(input, store) {
  rmSync(store, { recursive: true, force: true });
  return measure(faultline('ci', 'ingest', input, '--store', store));
}

export default function* rows() {
  const plan = planFleet({ runs: RUNS });
  const raw = generated(`fleet-${RUNS}`, (target) => writeFleet(target, plan, SIZES));
  const store = join(WORK, `fleet-${RUNS}-store`);
  const oneJob = ingest(join(raw, 'logs', JOBS[0]), store);
  const whole = ingest(raw, store);
  const growth = whole.peakMb / oneJob.peakMb;
  const [rawMb, storeMb] = [megabytesIn(raw), megabytesIn(store)];
  yield {
    name: `ci ingest, ${RUNS} runs, ${rawMb.toFixed(0)} MB`,
    ...whole,
    result: `${growth.toFixed(2)}× the ${oneJob.peakMb.toFixed(0)} MB of memory for a tenth of them`,
    target: '1.25×',
    met: growth <= 1.25,
  };
  yield {
    name: 'size of the CI store',
    result: `${(storeMb / rawMb).toFixed(3)}× the raw files (${storeMb.toFixed(0)} MB)`,
    target: '0.2×',
    met: storeMb <= rawMb / 5,
  };

  const everywhere = ['--type', 'all', '--max-age', '15d', '--until', 'latest', '--store', store];
  const searchCommand = faultline('ci', 'search', RARE_MESSAGE, ...everywhere);
  const { matching } = JSON.parse(execFileSync(searchCommand[0], [...searchCommand.slice(1), '--format', 'json']));
  const planted = plan.filter(({ rare }) => rare).length;
  if (matching !== planted)
    throw new Error(`The search found ${matching} of the ${planted} runs that have the message.`);

  const commands = [
    ['rg', '-uu', '-S', '-C1', RARE_MESSAGE, raw],
    searchCommand,
    faultline('ci', 'causes', '--store', store),
  ];
  const [grep, search, causes] = measureInTurns(commands, { runs: 9 });
  const against = (name, ours, theirs, baseline, maxRatio) => ({
    name,
    ...ours,
    result: `${(ours.wall / theirs.wall).toFixed(2)}× ${baseline} ${theirs.wall.toFixed(3)} s wall`,
    target: `${maxRatio}×`,
    met: ours.wall / theirs.wall <= maxRatio,
  });
  yield against(`ci search, a message in ${planted} runs`, search, grep, "rg's", 0.5);
  yield against('ci causes', causes, search, "that search's", 1);
}
