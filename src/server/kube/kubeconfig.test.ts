import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../../test/support/files.ts';
import { writeKubeconfig } from './kubeconfig.ts';

const cluster = (name: string, server = 'http://127.0.0.1:1') => ({ name, cluster: { server } });
const fileOf = (config: object) => join(tempFolder({ config: JSON.stringify(config) }), 'config');

test('replaces its own file, even after `oc project` has added to it', () => {
  const path = fileOf({
    clusters: [cluster('127-0-0-1:1'), cluster('faultline')],
    users: [{ name: 'faultline/127-0-0-1:1' }],
  });
  writeKubeconfig(path, 'http://127.0.0.1:2', 'shop');
  expect(readFileSync(path, 'utf8')).toContain('server: "http://127.0.0.1:2"');
});

test.each([
  { clusters: [cluster('faultline'), cluster('production', 'https://api.example.test')] },
  { clusters: [cluster('faultline')], users: [{ name: 'admin' }] },
])('keeps a file that has been merged with another', (config) => {
  expect(() => writeKubeconfig(fileOf(config), 'http://127.0.0.1:2', 'shop')).toThrow(/did not write it/);
});
