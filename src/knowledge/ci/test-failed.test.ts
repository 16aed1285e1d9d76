import { expect, test } from 'vitest';
import { aPaste, someFiles } from '../../../test/support/cluster.ts';
import { junit } from '../../../test/support/operators.ts';

const ID = 'ci/test-failed';
const DROPS = 'kernel: nf_conntrack: table full, dropping packet';
const aRun = (...cases: Parameters<typeof junit>) => someFiles({ 'artifacts/junit/junit_e2e.xml': junit(...cases) });

test('a failed test with no cause shows its telling line', async () => {
  const report = await aRun(
    ['[sig-apps] widgets spin [Serial]', 'fail [a.go:1]: Unexpected error:\n  error: no "widget" here'],
    ['other', null],
  ).analyze();
  expect(report.only(ID)).toMatchObject({
    title: 'Test failed: widgets spin',
    explanation: 'error: no "widget" here',
    component: 'sig-apps',
  });
  expect(report).toMatchObject({ verdict: 'inconclusive', cluster: { job: { failedTests: 1, flakedTests: 0 } } });
});

test('a flake is no failure, and what it quotes is no cause', async () => {
  const report = await aRun(['a', DROPS], ['a', null]).analyze();
  expect(report.findings.map(({ id, role }) => `${role} ${id}`)).toEqual(['benign network/conntrack-full']);
  expect(report.verdict).toBe('healthy');
});

test('a fault that a failure quotes explains that test only', async () => {
  const report = await aRun(['a', DROPS], ['b', 'expected 2, got 3']).analyze();
  expect(report.all(ID).map((finding) => [finding.title, report.causesOf(finding)])).toEqual(
    expect.arrayContaining([
      ['Test failed: a', ['network/conntrack-full']],
      ['Test failed: b', []],
    ]),
  );
  expect(report.verdict).toBe('fault');
});

test('what only the build log saw is set aside', async () => {
  const report = await aRun(['b', 'expected 2, got 3']).file('build-log.txt', `${DROPS}\n`).analyze();
  expect(report.only('network/conntrack-full').role).toBe('benign');
});

test('a step fails because its tests did', async () => {
  const steps = junit(['Run multi-stage test e2e - e2e-test container test', 'exit status 1']);
  const report = await aRun(['b', 'expected 2, got 3']).file('artifacts/junit_operator.xml', steps).analyze();
  const step = report.all(ID).find(({ variant }) => variant === 'step');
  expect(step).toMatchObject({ title: 'CI step e2e-test failed', causedBy: [report.findings[0]?.key] });
});

test("go test's output is enough", async () => {
  expect((await aPaste('--- FAIL: TestSpin (0.02s)').analyze()).only(ID).title).toBe('Test failed: TestSpin');
});
