import { expect, test } from 'vitest';
import { aCluster, aPaste } from '../../test/support/cluster.ts';

const RULE = `version: 1
rules:
- id: acme/licence-expired
  message: licence has expired
  pattern: 'licence has expired for (?P<product>\\S+)'
  title: The licence of {product} has expired on {node}
  bug: https://bugs.example.test/17
  explains:
  - id: workload/crash-loop
    scope: node
    within: 10m
  next:
  - command: acme licence show {product}
    why: shows its dates
  samples:
  - 'E0304 10:00:00.000000       1 main.go:1] licence has expired for widgets'
`;
const rules = (text: string) => ({ rules: [{ file: 'rules.yaml', text }] });

test.each([0, 1])('a rule becomes a cause that explains built-in findings, with %i workers', async (workers) => {
  const cluster = aCluster()
    .nodes('a')
    .crashingPod('shop/web', 'a', '11:52')
    .journal('a', 'acmed', '11:50', 'licence has expired for $(widgets)');
  const report = await cluster.analyze({ ...rules(RULE), workers });
  expect(report.only('acme/licence-expired')).toMatchObject({
    role: 'cause',
    title: 'The licence of $(widgets) has expired on a',
    knownBugs: [{ url: 'https://bugs.example.test/17' }],
    next: [{ command: "acme licence show '$(widgets)'" }],
  });
  expect(report.causesOf(report.only('workload/crash-loop'))).toEqual(['acme/licence-expired']);
});

test('a benign rule sets a built-in finding aside', async () => {
  const line = 'nf_conntrack: table full, dropping packet';
  const noise =
    `version: 1\nrules:\n- {id: acme/load-test, role: benign, message: table full, samples: ['${line}']}`.replace(
      'table full,',
      'dropping packet,',
    );
  const report = await aPaste(`[1.000000] ${line}`).analyze(rules(noise));
  expect(report.only('network/conntrack-full').benignBecause).toBe('The rule acme/load-test says that it is harmless.');
  expect(report.verdict).toBe('healthy');
});

test('a pattern that would hang a backtracking engine finishes', async () => {
  const explosive = RULE.replace("for (?P<product>\\S+)'", () => "for (\\w+)+$'");
  const report = await aPaste(`E0304 10:00:00.000000 1 a.go:1] licence has expired for ${'a'.repeat(200)}!`).analyze(
    rules(explosive),
  );
  expect(report.all('acme/licence-expired')).toEqual([]);
});

test.each([
  ['version: 1', 'version: 2', 'rules.yaml:1: version: this faultline reads version 1'],
  ['acme/licence-expired', 'etcd/slow-disk-x y', 'rules.yaml:3: id: must look like area/name'],
  ['acme/licence-expired', 'ci/test-failed', 'rules.yaml:3: id: ci/test-failed is taken'],
  [
    'message: licence has expired',
    'message: licence',
    'rules.yaml:4: message: must be a literal piece of the line, at least 11',
  ],
  ['message:', 'mesage:', 'rules.yaml:4: mesage: is no field'],
  ['(?P<product>', '(?P<product', 'rules.yaml:5: pattern: '],
  ['https://bugs', 'javascript://bugs', 'rules.yaml:7: bug: must be an http or https URL'],
  [
    'crash-loop',
    'crashloop',
    'rules.yaml:9: explains: there is no diagnosis workload/crashloop; near it: workload/crash-loop',
  ],
  ['10m', 'soon', 'rules.yaml:11: within: must be a duration'],
  ['expired for widgets', 'expired', 'rules.yaml:16: samples: this line does not match the pattern'],
  ['  title: The', '  title: [The', 'rules.yaml: line '],
])('changing %s to %s is refused, naming the line', async (from, to, message) => {
  await expect(aPaste('x').analyze(rules(RULE.replace(from, to)))).rejects.toThrow(message);
});

test('a pattern sees every line, even one that differs from the last only in a long number', async () => {
  const coded = RULE.replace('(?P<product>\\S+)', '(?P<product>widgets|50013)');
  const cluster = aCluster().log('a/b', '11:59', 'licence has expired for 40000', 'licence has expired for 50013');
  expect((await cluster.analyze(rules(coded))).only('acme/licence-expired').title).toContain('50013');
});

test('a credential that a pattern captures reaches no part of the report', async () => {
  const report = await aPaste(
    'E0304 10:00:00.000000 1 a.go:1] licence has expired for password=Hunter2Secret99',
  ).analyze(rules(RULE));
  expect(JSON.stringify(report.only('acme/licence-expired'))).not.toContain('Hunter2');
});
