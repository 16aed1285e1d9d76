import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readCluster } from '../../src/engine/analyze.ts';
import { faultline, run } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { lacksShared, sharedSet } from '../support/shared-data.js';
import { diagnosisOf, filesIn, plantedCredentials, revealed } from './support.ts';

// The three take minutes together, so the others run on request: FAULTLINE_REDACT_SETS=mg-aws,mg-metal,mg-gcp-ovn
const SETS = (process.env.FAULTLINE_REDACT_SETS ?? 'mg-aws').split(',');

async function plantedCopyOf(set: string) {
  const input = join(tempFolder(), set);
  cpSync(sharedSet(set), input, { recursive: true });
  await run('chmod', ['-R', 'u+w', input]);
  const { files, secrets, httpSecret } = plantedCredentials();
  let root = '';
  let restored = 0;
  for (const [path, text] of filesIn(input)) {
    root ||= /^(.*)\/cluster-scoped-resources\//.exec(path)?.[1] ?? '';
    if (!/\.(?:yaml|log)$/.test(path) || !text.includes('REMOVED')) continue;
    writeFileSync(join(input, path), text.replaceAll('REMOVED', httpSecret), 'latin1');
    restored++;
  }
  expect(restored).toBeGreaterThan(3);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(input, root, path)), { recursive: true });
    writeFileSync(join(input, root, path), content);
  }
  const configuration = join(input, root, 'cluster-scoped-resources/config.openshift.io/infrastructures.yaml');
  const domain = /api-int\.([^:]+):6443/.exec(readFileSync(configuration, 'utf8'))![1]!;
  return { input, secrets, domain };
}

async function namesAndAddressesOf(input: string) {
  const cluster = await readCluster([input]);
  const nodes = cluster.all('Node');
  expect(nodes).toHaveLength(6);
  const ofNodes = nodes.flatMap((node) => node.array('status', 'addresses').map((each: any) => each.address as string));
  const ofPods = cluster.all('Pod').flatMap((pod) => pod.string('status', 'podIP') ?? []);
  return [...nodes.flatMap(({ name }) => [name, name.split('.')[0]!]), ...ofNodes, ...ofPods];
}

const reportOn = async (...args: string[]) =>
  JSON.parse((await faultline(['analyze', '--format=json', ...args])).stdout);

describe.skipIf(lacksShared)('a redacted real gather (needs ../shared)', () => {
  test.each(SETS)(
    '%s holds no credential, name or address, and gives the same findings',
    { timeout: 900_000 },
    async (set) => {
      const { input, secrets, domain } = await plantedCopyOf(set);
      const output = tempFolder();
      expect(await faultline(['redact', input, '--output', output])).toMatchObject({ status: 0 });

      const names = [...new Set([domain, ...(await namesAndAddressesOf(input))])];
      const anySpelling = names.map((name) => name.replace(/[.-]/g, '[._-]')).join('|');
      const original = new RegExp(`(?:${anySpelling})(?![\\da-f])|${secrets.join('|')}`, 'gi');
      const leaks = new Set<string>();
      for (const [path, text] of filesIn(output)) {
        const everything = `${path}\n${revealed(text)}`;
        for (const { 0: found, index } of everything.matchAll(original)) {
          if (!/\d\d/.test(everything[index - 1]! + found[0]!))
            leaks.add(everything.slice(Math.max(index - 30, 0), index + 60));
        }
      }
      expect([...leaks].slice(0, 10)).toEqual([]);

      const before = diagnosisOf(await reportOn(input));
      expect(before.findings.length).toBeGreaterThan(5);
      expect(diagnosisOf(await reportOn(output))).toEqual(before);
    },
  );
});
