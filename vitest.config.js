import { defineConfig } from 'vitest/config';

// `vitest run --mode TIER` runs one tier. A file belongs to the first tier that matches it, and the last takes the rest.
const TIERS = {
  // Needs npm's registry, so it is the one tier that `npm test` leaves out.
  package: ['test/package/*.test.ts'],
  // Real daemons and a real Kubernetes cluster.
  lab: ['test/{lab,transcript}/*.test.ts', 'test/live/real-cluster.test.ts'],
  // Real bundles and scored cases, from `../shared`.
  data: [
    '{src,test}/**/{*.shared,shared,real-*}.test.ts',
    'test/analyze/{laws.property,mangled.property,packings}.test.ts',
  ],
  // Needs no daemon, no browser and nothing from outside the repository.
  unit: [
    '{src,web}/**/*.test.ts',
    'test/import-rules.test.ts',
    'test/browse/{damage,get,layouts,logs,reports}.test.ts',
    'test/query/counts.test.ts',
    'test/timeline/logcli.test.ts',
  ],
  // The built program as users meet it: commands, servers and pages, with kubectl, logcli, Chromium and ClickHouse.
  cli: ['test/**/*.test.ts'],
};

function filesOf(mode) {
  const { package: packageTests, ...others } = TIERS;
  const place = Object.keys(TIERS).indexOf(mode);
  if (place < 0) return { include: Object.values(others).flat(), exclude: packageTests };
  return { include: TIERS[mode], exclude: Object.values(TIERS).slice(0, place).flat() };
}

export default defineConfig(({ mode }) => ({
  test: {
    ...filesOf(mode),
    globalSetup: 'test/support/files.ts',
    // Generous: suites start real programs, and no test measures speed.
    testTimeout: 120_000,
    hookTimeout: 180_000,
    teardownTimeout: 60_000,
    // The lab's suites mostly wait, so no core is held back for the runner.
    maxWorkers: '100%',
    // Loading every diagnosis again for each file would take longer than the tests do.
    isolate: false,
  },
}));
