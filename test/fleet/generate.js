// A seeded fleet of Prow runs with known causes, regressions and duplicates, for the tests and the benchmark.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { logWriter, oddError, randomSource, TEST_NAMES } from './log-text.js';

const DAY = 86_400_000;
export const START = Date.UTC(2025, 2, 3);
export const DAYS = 14;
export const dayOf = (count) => START + count * DAY;

export const JOBS = ['4.18', '4.19'].flatMap((release) =>
  ['aws-ovn', 'aws-sdn-upgrade', 'gcp-ovn', 'azure-ovn-arm64', 'metal-ovn'].map(
    (variant) => `periodic-ci-shop-nightly-${release}-e2e-${variant}`,
  ),
);

/** In a third of all runs, as a flake and in the log, whatever their result. */
export const RED_HERRING = 'error: lost the watch on the lighthouse beacon, reconnecting';
/** In one run of a thousand, as a flake and in the log. */
export const RARE_MESSAGE = 'checkpoint ledger was rewound past its signed revision';

/**
 * Why runs fail. `cause` is the diagnosis that knows the message; the others are unknown bugs. `rate` is the share of
 * runs in a fleet where nothing changes, and `planted` that in one where things do.
 */
export const FAULTS = {
  lease: {
    cause: 'ci/external-service-error',
    message: () => 'failed to acquire lease for "aws-quota-slice": resources not found',
    rate: 0.04,
  },
  quota: {
    cause: 'etcd/quota-exceeded',
    test: TEST_NAMES[0],
    message: () => 'Error from server: etcdserver: mvcc: database space exceeded',
    rate: 0.04,
    planted: ({ job }) => (job.includes('-gcp-') ? 0.2 : 0),
  },
  image: {
    cause: 'image/pull-failed',
    test: TEST_NAMES[1],
    message: () =>
      'Failed to pull image "quay.shop.example/cart:v2": reading manifest v2 in quay.shop.example/cart: manifest unknown',
    rate: 0.04,
    planted: ({ day }) => (day >= 9 ? 0.18 : 0),
  },
  addresses: {
    cause: 'network/pod-ip-exhausted',
    test: TEST_NAMES[2],
    message: (random) => {
      const subnet = `10.131.${random.below(200)}`;
      return `failed to allocate for range 0: no IP addresses available in range set: ${subnet}.1-${subnet}.254`;
    },
    rate: 0.04,
    planted: ({ day }) => (day < 5 ? 0.18 : 0),
  },
  // Two bugs that fail the same test, so that only their messages tell them apart.
  ledger: {
    test: TEST_NAMES[3],
    message: (random) => `tally of shard-${random.below(90)} does not add up: want ${random.below(999)} entries`,
    rate: 0.03,
  },
  courier: {
    test: TEST_NAMES[3],
    message: (random) => `courier c${random.hex(6)} could not sign for parcel ${random.below(9999)} at the depot`,
    rate: 0.03,
  },
  regression: {
    test: TEST_NAMES[4],
    message: (random) => `the basket lost ${1 + random.below(9)} items between checkout and payment`,
    rate: 0.02,
    planted: ({ job, day }) => (job.includes('-4.19-') && day >= 7 ? 0.25 : 0),
  },
  oddity: { test: TEST_NAMES[5], message: oddError, rate: 0.01 },
};

/** What happens in each run, oldest first: `{job, buildId, finished, state, fault, herring, rare, seed}`. */
export function planFleet({ runs, seed = 1, planted = true }) {
  const random = randomSource(seed);
  return Array.from({ length: runs }, (_, index) => {
    const day = ((index + random.next()) / runs) * DAYS;
    const job = random.pick(JOBS);
    let draw = random.next();
    const [fault] =
      Object.entries(FAULTS).find(
        ([, each]) => (draw -= planted && each.planted ? each.planted({ job, day }) : each.rate) < 0,
      ) ?? [];
    const otherwise = random.next() < 0.02 ? 'aborted' : 'success';
    return {
      job,
      buildId: String(1_896_000_000_000_000_000n + BigInt(index) * 4_194_304n),
      finished: Math.floor(dayOf(day) / 1000) * 1000,
      state: fault ? 'failure' : otherwise,
      fault,
      herring: random.next() < 1 / 3,
      rare: index % 1000 === 137,
      seed: random.below(2 ** 31),
    };
  });
}

const escaped = (text) => text.replace(/[&<>"\n]/g, (character) => `&#${character.charCodeAt(0)};`);

/** A report of `{name, failure}` cases. */
export function junitXml(cases) {
  const written = cases.map(({ name, failure }) => {
    const inner = failure === undefined ? '' : `<failure message="">${escaped(failure)}</failure>`;
    return `  <testcase name="${escaped(name)}" time="1">${inner}</testcase>`;
  });
  return `<testsuite name="shop-tests" tests="${cases.length}">\n${written.join('\n')}\n</testsuite>\n`;
}

/** The files of one planned run, by path. `logBytes` is the usual size of its log; `tests` how many it runs. */
export function runFiles(run, { logBytes = 1500, tests = 12 } = {}) {
  const { job, buildId, finished, state } = run;
  const random = randomSource(run.seed ?? 1);
  const started = finished - 7_200_000;
  const chatter = logWriter(random, started);
  const iso = (time) => new Date(time).toISOString().replace('.000', '');
  const fault = FAULTS[run.fault];
  const message = fault?.message(random);

  const names = TEST_NAMES.slice(0, tests);
  const failure = (text) =>
    [`fail [shop.example/test/e2e/basket.go:${random.below(400)}]: ${text}`, ...chatter(logBytes / 40)].join('\n');
  const cases = names.map((name) => ({ name, failure: name === fault?.test ? failure(message) : undefined }));
  if (run.herring) cases.push({ name: names.at(-1), failure: failure(RED_HERRING) });
  if (run.rare) cases.push({ name: names.at(-2), failure: failure(RARE_MESSAGE) });

  const log = [`INFO[${iso(started)}] Running step e2e-test.`, ...chatter(logBytes * (0.5 + random.next()))];
  if (run.herring) log.push(RED_HERRING);
  if (run.rare) log.splice(log.length >> 1, 0, RARE_MESSAGE);
  if (fault) {
    const reason = fault.test ? 'utilizing_lease:executing_test' : 'acquiring_lease';
    log.push(
      ...(fault.test ? [message, 'Failing tests:', fault.test] : []),
      `ERRO[${iso(finished)}] Some steps failed:`,
      `  * could not run steps: step e2e failed: ${fault.test ? '"e2e" test steps failed' : message}`,
      `INFO[${iso(finished)}] Reporting job state 'failed' with reason 'executing_graph:step_failed:${reason}'`,
    );
  } else if (state === 'success') log.push(`INFO[${iso(finished)}] Reporting job state 'succeeded'`);

  const url = `https://prow.shop.example/view/gs/test-results/logs/${job}/${buildId}`;
  const status = { state, startTime: iso(started), completionTime: iso(finished), url, build_id: buildId };
  const ranTests = run.rare || (state !== 'aborted' && (!fault || fault.test));
  return {
    'prowjob.json': JSON.stringify({ kind: 'ProwJob', spec: { type: 'periodic', job }, status }),
    'finished.json': JSON.stringify({
      timestamp: finished / 1000,
      passed: state === 'success',
      result: state.toUpperCase(),
    }),
    'build-log.txt': `${log.join('\n')}\n`,
    ...(ranTests && { 'artifacts/e2e/e2e-test/artifacts/junit/junit_e2e.xml': junitXml(cases) }),
  };
}

export function runFolder(folder, { job, buildId }) {
  return join(folder, 'logs', job, buildId);
}

export function writeRun(folder, run, files = runFiles(run)) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(runFolder(folder, run), name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
}

export function writeFleet(folder, plan, sizes) {
  for (const run of plan) writeRun(folder, run, runFiles(run, sizes));
}
