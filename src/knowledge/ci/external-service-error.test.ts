import { expect, test } from 'vitest';
import { aPaste, someFiles } from '../../../test/support/cluster.ts';
import { junit } from '../../../test/support/operators.ts';

const ID = 'ci/external-service-error';
const MIRROR = "Error: Failed to download metadata for repo 'baseos': Cannot download repomd.xml";
const ended = (state: string) => `INFO[2025-03-04T10:00:05Z] Reporting job state '${state}'`;
const aJob = (...lines: string[]) => someFiles({ 'build-log.txt': `${lines.join('\n')}\n` });

test.each([
  [
    'ERRO[2025-03-04T10:00:00Z] * could not run steps: step e2e failed: failed to acquire lease for "aws-quota-slice": resources not found',
    'lease',
  ],
  [MIRROR, 'mirror'],
  ["fatal: unable to access 'https://git.example.test/a.git/': The requested URL returned error: 503", 'source'],
])('%s ends a job that ran no test', async (line, variant) => {
  const report = await aJob(line, ended('failed')).analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', variant });
  expect(report.causesOf(report.only('ci/test-failed'))).toEqual([ID]);
});

test('in a job that passed it was retried', async () => {
  const report = await aJob(MIRROR, ended('succeeded')).analyze();
  expect(report.only(ID).role).toBe('benign');
  expect(report.verdict).toBe('healthy');
});

test('it does not explain a test that failed for another reason', async () => {
  const report = await aJob(MIRROR, ended('failed'))
    .file('artifacts/junit/junit_e2e.xml', junit(['a', 'expected 2, got 3']))
    .analyze();
  expect(report.causes).toEqual([]);
});

test('it reaches a test through the operator that quotes it', async () => {
  const unavailable =
    'Mar 04 09:00:00.000 E clusteroperator/insights condition/Available reason/UploadFailed status/False Unable to report: gateway server reported unexpected error code: 500';
  const results = junit([
    'upgrade',
    'Cluster did not complete upgrade: timed out: Cluster operator insights is not available',
  ]);
  const report = await aJob(unavailable, ended('failed')).file('artifacts/junit/junit_e2e.xml', results).analyze();
  expect(report.causes).toEqual([ID]);
  expect(report.findings.filter(({ causedBy }) => causedBy.length === 0)).toHaveLength(1);
});

test('outside CI it does not apply', async () => {
  expect((await aPaste(MIRROR).analyze()).all(ID)).toEqual([]);
});

test('a download that times out in a pasted step log is the cause', async () => {
  const report = await aPaste(
    'Get "https://modules.example.test/a.zip": dial tcp 203.0.113.5:443: i/o timeout',
    'INFO[2025-03-04T10:00:00Z] Step unit failed after 2m1s.',
  ).analyze();
  expect(report.causes).toEqual([ID]);
});
