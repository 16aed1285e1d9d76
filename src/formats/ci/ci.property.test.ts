import { expect, test } from 'vitest';
import { expectToBearDamage, fc } from '../../../test/support/property.ts';
import { UsageError } from '../../model/errors.ts';
import { readTally } from './aggregated.ts';
import { assertionIn } from './assertion.ts';
import { readChangelog } from './changelog.ts';
import { readJobLog } from './job-log.ts';
import { loggedTalliesIn, loggedTestsIn } from './logged-tests.ts';
import { reasonTemplate } from './message.ts';
import { stepErrorIn } from './step-error.ts';

const linesOf = (text) => text.split('\n').map((line) => ({ text: line }));
const filled = (list) => (list.length > 0 ? list : undefined);
const name = fc.stringMatching(/^[a-z]{4,8}-[a-z]{4,8}$/);
const INFO = 'INFO[2025-03-04T11:57:10Z]';

test("ci-operator's log gives the steps that passed, and those that failed with what each printed", () => {
  const step = fc.record({ name, hasFailed: fc.boolean(), printed: fc.array(name, { minLength: 1, maxLength: 3 }) });
  const property = fc.property(fc.uniqueArray(step, { selector: ({ name }) => name }), (steps) => {
    const text = steps.flatMap(({ name, hasFailed, printed }) => [
      `${INFO} Running step ${name}.`,
      ...(hasFailed ? [`${INFO} Logs for container test in pod ${name}:`, `${INFO} ${printed.join('\n')}`] : []),
      `${INFO} Step ${name} ${hasFailed ? 'failed' : 'succeeded'} after 3m2s.`,
    ]);
    const { failed, passed } = readJobLog(linesOf(text.join('\n')));
    expect([...passed.keys()]).toEqual(steps.filter(({ hasFailed }) => !hasFailed).map(({ name }) => name));
    expect(
      failed.map(({ name, output }) => ({ name, hasFailed: true, printed: output.map(({ text }) => text) })),
    ).toEqual(steps.filter(({ hasFailed }) => hasFailed));
  });
  fc.assert(property);
});

test('the failed tests are read back from the output of go test and of openshift-tests', () => {
  const results = fc.uniqueArray(fc.tuple(fc.stringMatching(/^Test[A-Z]\w{0,8}$/), fc.boolean()), {
    selector: ([name]) => name,
  });
  const writers = fc.constantFrom(
    (name, hasFailed) =>
      `=== RUN   ${name}\n    a_test.go:3: note\n--- ${hasFailed ? 'FAIL' : 'PASS'}: ${name} (0.00s)`,
    (name, hasFailed) =>
      `started: 0/1/9 "${name}"\n\n${hasFailed ? 'failed' : 'passed'}: (3s) 2025-03-04T11:57:10 "${name}"`,
  );
  const property = fc.property(results, writers, (tests, write) => {
    const found = loggedTestsIn(linesOf(tests.map((each) => write(...each)).join('\n')));
    expect(found.map(({ name }) => name)).toEqual(tests.filter(([, hasFailed]) => hasFailed).map(([name]) => name));
  });
  fc.assert(property);
});

test('reasons that differ only in numbers and generated names have one template', () => {
  const suffix = fc.stringMatching(/^[bcdfghj2-9]{5}$/);
  const property = fc.property(fc.nat(), fc.ipV4(), suffix, (count, address, suffix) => {
    expect(reasonTemplate(`pod cart-${suffix} at ${address} saw ${count} drops`)).toBe('pod cart-# at # saw # drops');
  });
  fc.assert(property);
});

const PANIC = `panic: assignment to entry in nil map [recovered]

goroutine 1 [running]:
github.com/shop/cart/pkg/sum.(*Sum).Add(0x0)
\t/go/src/cart/pkg/sum/sum.go:41 +0x1d
main.main()
\t/go/src/cart/cmd/cart/main.go:9 +0x2a`;
const STEP_OUTPUTS = [
  PANIC,
  '+ make\nlevel=error msg="failed to fetch Cluster:" err="no quota"\n  it is used up\nmake: *** [all] Error 1\n+ rm -f log',
  'waiting\n{"component":"entrypoint","msg":"Process did not finish before 2h0m0s timeout"}',
];
const JOB_LOG = `${INFO} Running multi-stage phase test
${INFO} Running step e2e.
${INFO} Logs for container test in pod e2e:
${INFO} error: no quota
${INFO} Step e2e failed after 3m2s.
ERRO[2025-03-04T11:57:10Z] Some steps failed:
ERRO[2025-03-04T11:57:10Z]
  * could not run steps: step e2e failed: "e2e" pod "e2e" failed: could not watch pod
Container test exited with code 137, reason OOMKilled`;
const TEST_OUTPUTS = [
  '=== RUN   TestSum\n    sum_test.go:12: got 3, want 4\n    sum_test.go:13:\n  Error Trace: a\n  Error: not equal\n--- FAIL: TestSum (0.00s)',
  '• [FAILED] [3.1 seconds]\nCart [It] adds up\n  [FAILED] Expected\n  <int>: 3\n  to equal\n  <int>: 4\n  In [It] at: /src/cart.go:41\n--------------------',
  'fail [github.com/shop/cart/sum.go:41]: Unexpected error:\n    the sum is off\noccurred',
];
const TALLY =
  'name: adds up\ntestsuitename: cart\nsummary: Passed 1 times\npasses:\n- jobrunid: "1"\n  humanurl: https://ci.test/1\nfailures: []';
const CHANGELOGS = [
  '## Changes from 4.16.2\n### [cli](https://git.test/shop/oc/tree/abc)\n* Fix the sum [#12](https://git.test/shop/oc/pull/12)',
  '{"to":{},"updatedImages":[{"name":"cli","path":"https://git.test/shop/oc","commits":[{"subject":"Fix the sum"}]}]}',
];

// Its caller names the file, and passes JSON's own error on.
function changesIn(text) {
  try {
    return readChangelog(text);
  } catch (error) {
    throw error instanceof SyntaxError ? new UsageError('not JSON') : error;
  }
}

test.each([
  ['job log', [JOB_LOG], (text) => readJobLog(linesOf(text)).errors[0]],
  ["step's output", STEP_OUTPUTS, (text) => stepErrorIn(linesOf(text))],
  ['failure', [PANIC, ...TEST_OUTPUTS], (text) => assertionIn(linesOf(text), linesOf(text))],
  [
    'log of tests',
    [...TEST_OUTPUTS, 'Failing tests:\n\n[sig-cli] adds up\n', 'panic: test timed out\nrunning tests:\n\tTestSum (9m)'],
    (text) => filled(loggedTestsIn(linesOf(text))),
  ],
  ['tally', [TALLY], (text) => readTally(linesOf(text))],
  [
    'log of tallies',
    [`Test Failed! suite=[cart], testCase=a\n${TALLY}`],
    (text) => filled(loggedTalliesIn(linesOf(text))),
  ],
  ['changelog', CHANGELOGS, changesIn],
])('a damaged %s is read or passed over', (_, samples, read) => expectToBearDamage(samples, read));
