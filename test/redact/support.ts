import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect } from 'vitest';
import type { Report } from '../../src/model/report.ts';
import { Survey } from '../../src/redact/redactor.ts';
import { findEdits } from '../../src/redact/search.ts';
import { Sieve } from '../../src/redact/sieve.ts';
import { tarOf } from '../support/archives.ts';

export const base64 = (content: string | Uint8Array) => Buffer.from(content).toString('base64');

/** A made-up credential: the same for the same label, and like no other. */
export function invented(label: string, length = 32, encoding: 'base64' | 'hex' = 'base64') {
  const digest = createHash('shake256', { outputLength: 2 * length })
    .update(label)
    .digest(encoding);
  return `${digest.replace(/[+/]/g, '').slice(0, length - 1)}7`;
}

export function privateKey(label: string) {
  const lines = [1, 2, 3].map((line) => invented(`${label} ${line}`, 64));
  lines.push(`${invented(`${label} end`, 10)}==`);
  return { lines, pem: `-----BEGIN RSA PRIVATE KEY-----\n${lines.join('\n')}\n-----END RSA PRIVATE KEY-----\n` };
}

// Samples are too short for the sieve to build its automaton, so each is also searched with one.
const [ALWAYS, NEVER] = [{ sieve: new Sieve(0) }, { sieve: new Sieve(Infinity) }];
findEdits('', ALWAYS);

/** The texts redacted together, as the files of one bundle are. */
export function redactAll(...texts: string[]) {
  for (const text of texts) expect(findEdits(text, ALWAYS)).toEqual(findEdits(text, NEVER));
  const survey = new Survey();
  for (const text of texts) survey.read(text);
  return texts.map(survey.redactor());
}

export const redact = (text: string) => redactAll(text)[0]!;

/** A text and all that URL decoding, base64 and gunzip bring out of it. It shares no code with the redactor. */
export function revealed(text: string, depth = 0): string {
  if (depth === 4) return text;
  const hidden = new Set(text.match(/(?<![A-Za-z\d+/])(?=[a-z\d+/]*[A-Z])[A-Za-z\d+/]{12,}/g));
  const decoded = [...hidden].flatMap((run) => {
    const bytes = Buffer.from(run, 'base64');
    const content = (run.startsWith('H4sI') ? gunzipSync(bytes) : bytes).toString('latin1');
    return /[ -~]{8}/.test(content) ? [content] : [];
  });
  const urls = text.includes('%') ? text.split('\n').filter((line) => /%[\dA-F]{2}/.test(line)) : [];
  const unescaped = urls.map((line) =>
    line.replace(/%([\dA-F]{2})/g, (_, hex) => String.fromCharCode(parseInt(hex, 16))),
  );
  const inner = [...decoded, ...unescaped].join('\n');
  return inner ? `${text}\n${revealed(inner, depth + 1)}` : text;
}

/** Each file of a folder, gunzipped if it is gzipped. */
export function* filesIn(folder: string): Generator<[path: string, text: string]> {
  for (const path of readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort()) {
    if (!statSync(join(folder, path)).isFile()) continue;
    const bytes = readFileSync(join(folder, path));
    yield [path, (bytes[0] === 0x1f ? gunzipSync(bytes) : bytes).toString('latin1')];
  }
}

/** What a report says, without the names. */
export function diagnosisOf({ verdict, findings }: Report) {
  const described = findings.map(({ id, role, status, confidence, start, end, measurements, entities, causedBy }) => {
    const causes = causedBy.map((key) => findings.find((each) => each.key === key)!.id).sort();
    const kinds = entities.map(({ kind }) => kind).sort();
    return JSON.stringify({ id, role, status, confidence, start, end, measurements, kinds, causes });
  });
  return { verdict, first: findings[0]?.id, findings: described.sort() };
}

/** Files with a credential in each place where real gathers have held one, and the strings that must not survive. */
export function plantedCredentials() {
  const secrets: string[] = [];
  const secret = (label: string, length?: number, encoding?: 'hex') => {
    secrets.push(invented(label, length, encoding));
    return secrets.at(-1)!;
  };
  const key = (label: string) => {
    secrets.push(...privateKey(label).lines);
    return privateKey(label).pem;
  };
  const pullSecret = (label: string) =>
    JSON.stringify({ auths: { 'quay.io': { auth: base64(`robot:${secret(label)}`), email: 'ops@example.com' } } });
  const kubeconfig = (label: string) =>
    `users:\n- name: kubelet\n  user:\n    client-key-data: ${base64(key(label))}\n`;
  const indented = (text: string, prefix: string) => text.replace(/^(?=.)/gm, prefix);
  const machineConfig = (name: string, source: string) =>
    `apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfig\nmetadata:\n  name: ${name}\nspec:\n  config:\n    storage:\n      files:\n      - contents:\n          source: ${source}\n        path: /var/lib/kubelet/config.json\n`;
  const httpSecret = secret('registry', 128, 'hex');
  const mco = 'cluster-scoped-resources/machineconfiguration.openshift.io';
  const daemon =
    'namespaces/openshift-machine-config-operator/pods/machine-config-daemon-q7x2m/machine-config-daemon/machine-config-daemon/logs';
  const stamp = '2021-01-01T00:00:00.000000000Z ';
  const innermost = tarOf({
    'kubeconfig.gz': gzipSync(kubeconfig('nested')),
    'pull-secret.json': pullSecret('nested pull'),
    'unmarked.txt': `${httpSecret}\n${base64(httpSecret)}\n${base64(`x=${httpSecret}`)}\n`,
  });
  const files: Record<string, string | Uint8Array> = {
    [`${mco}/machineconfigs/00-planted.yaml`]: machineConfig(
      '00-planted',
      `data:,${encodeURIComponent(pullSecret('url'))}`,
    ),
    [`${mco}/machineconfigs/rendered-planted-1.yaml`]: machineConfig(
      'rendered-planted-1',
      `data:text/plain;charset=utf-8;base64,${base64(pullSecret('base64'))}`,
    ),
    [`${mco}/machineconfigs/rendered-planted-2.yaml`]: machineConfig(
      'rendered-planted-2',
      `data:;base64,${base64(gzipSync(pullSecret('gzip')))}`,
    ),
    [`${mco}/controllerconfigs/planted.yaml`]: `apiVersion: machineconfiguration.openshift.io/v1\nkind: ControllerConfig\nmetadata:\n  name: planted\nspec:\n  internalRegistryPullSecret: ${base64(pullSecret('controller'))}\n`,
    'cluster-scoped-resources/oauth.openshift.io/oauthclients/console.yaml': `additionalSecrets:\n- ${secret('older client')}\napiVersion: oauth.openshift.io/v1\nkind: OAuthClient\nmetadata:\n  name: console\nsecret: ${secret('client', 43)}\n`,
    'cluster-scoped-resources/imageregistry.operator.openshift.io/configs/planted.yaml': `apiVersion: imageregistry.operator.openshift.io/v1\nkind: Config\nmetadata:\n  name: planted\nspec:\n  httpSecret: ${httpSecret}\n`,
    'namespaces/planted/core/configmaps.yaml': `apiVersion: v1\nitems:\n- apiVersion: v1\n  data:\n    ca-bundle.crt: |\n${indented(key('block'), '      ')}    quoted: ${JSON.stringify(key('quoted'))}\n  kind: ConfigMap\n  metadata:\n    name: planted\nkind: ConfigMapList\n`,
    'namespaces/planted/core/secrets.yaml': `apiVersion: v1\nitems:\n- apiVersion: v1\n  data:\n    anything: ${base64(secret('value'))}\n  kind: Secret\n  metadata:\n    annotations:\n      openshift.io/token-secret.value: ${secret('annotation')}\n    name: planted\nkind: SecretList\n`,
    [`${daemon}/current.log`]: indented(
      `${kubeconfig('daemon')}${JSON.stringify(kubeconfig('daemon diff'))}\n${key('logged')}`,
      stamp,
    ),
    'planted/request.log.gz': gzipSync(
      `GET /cb?access_token=${secret('query')}&next=${encodeURIComponent(`https://bot:${secret('userinfo')}@example.com/`)}\n`,
    ),
    'insights-data/planted.tar.gz': gzipSync(tarOf({ 'inner.tar': innermost })),
  };
  return { files, secrets, httpSecret };
}
