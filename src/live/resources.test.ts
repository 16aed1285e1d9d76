import { readFileSync } from 'node:fs';
import { loadAll } from 'js-yaml';
import { expect, test } from 'vitest';
import { clusterRoles } from './resources.ts';

test('deploy/cluster-roles.yaml is what `npm run docs` writes', () => {
  expect(readFileSync('deploy/cluster-roles.yaml', 'utf8')).toBe(clusterRoles());
});

test('the roles only read, and the main one reaches neither Secrets nor kubelets', () => {
  const roles: any[] = loadAll(clusterRoles());
  const verbs = roles.flatMap(({ rules }) => rules.flatMap((rule: any) => rule.verbs));
  expect(new Set(verbs)).toEqual(new Set(['list', 'get']));
  const resources = roles[0].rules.flatMap((rule: any) => rule.resources ?? []);
  expect(resources.filter((name: string) => /^secrets$|\//.test(name))).toEqual(['pods/log']);
});
