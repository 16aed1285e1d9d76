import { expect, test } from 'vitest';
import { aPaste } from '../../../test/support/cluster.ts';

const ID = 'machine/ignition-fetch-failed';
const URL = 'https://api-int.example.test:22623/config/worker';
const tries = (attempt: number) => [
  `[  412.100000] ignition[702]: GET ${URL}: attempt #${attempt}`,
  `[  412.200000] ignition[702]: GET error: Get "${URL}": dial tcp 10.0.0.5:22623: i/o timeout`,
];

test.each([
  { what: 'many tries', lines: tries(41), role: 'cause' },
  { what: 'the first tries', lines: tries(2), role: 'benign' },
  {
    what: 'tries that end well',
    lines: [...tries(41), '[  420.000000] ignition[702]: GET result: OK'],
    role: 'benign',
  },
  {
    what: 'a config that was fetched and refused',
    lines: [
      '[  9.000000] ignition[702]: GET result: OK',
      '[  9.100000] ignition[702]: failed to fetch config: unsupported config version',
    ],
    role: 'cause',
  },
])('$what: $role', async ({ lines, role }) => {
  expect((await aPaste(...lines).analyze()).only(ID).role).toBe(role);
});

test("another program's config is not Ignition's", async () => {
  expect(
    (await aPaste('E0304 10:00:00.000000 1 main.go:1] failed to fetch config: timeout').analyze()).all(ID),
  ).toEqual([]);
});
