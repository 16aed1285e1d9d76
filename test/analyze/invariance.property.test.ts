// What must not change a diagnosis: names, the date, the order of files, how text is saved, and healthy noise.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { analyzeEntries } from '../../src/engine/analyze.ts';
import { ROOT } from '../support/cli.ts';
import { someFiles } from '../support/cluster.ts';
import { fc, runs } from '../support/property.ts';

type Files = Record<string, string>;

const SAMPLE = join(ROOT, 'samples/must-gather');
const GATHER: Files = Object.fromEntries(
  readdirSync(SAMPLE, { recursive: true, encoding: 'utf8' })
    .filter((file) => statSync(join(SAMPLE, file)).isFile())
    .map((file) => [file, readFileSync(join(SAMPLE, file), 'utf8')]),
);
const PASTE: Files = {
  'terminal.txt': `$ kubectl -n shop get pods -o wide
NAME                        READY   STATUS             RESTARTS   AGE   IP           NODE
checkout-5f6d7c8b9d-t8nrw   0/1     CrashLoopBackOff   7          3d    10.244.1.7   worker-1
$ kubectl -n shop logs checkout-5f6d7c8b9d-t8nrw --previous
E0304 11:58:00.000000       1 leaderelection.go:330] failed to renew lease shop/checkout: timed out waiting for the condition
F0304 11:58:00.100000       1 main.go:67] Get "https://10.96.0.1:443/api": dial tcp 10.96.0.1:443: i/o timeout
`,
  'journal.log': `Mar 04 11:57:10 worker-1 kernel: nf_conntrack: table full, dropping packet
Mar 04 11:57:55 worker-1 kernel: nf_conntrack: table full, dropping packet
`,
};

async function diagnosisOf(files: Record<string, string | Buffer>) {
  const { verdict, findings } = await analyzeEntries([someFiles(files).input()]);
  const idOf = (key: string) => findings.find((finding) => finding.key === key)!.id;
  const lines = findings.map(
    ({ role, status, id, causedBy }) => `${role} ${status} ${id} <- ${causedBy.map(idOf).sort().join()}`,
  );
  return { verdict, top: findings[0]?.id, findings: lines.sort() };
}

function rewritten<T>(files: Files, content: (text: string) => T, path = (name: string) => name) {
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [path(name), content(text)]));
}

/** Moves every RFC 3339, Go, klog and syslog time of the fixtures, which are all in 2025. */
function shifted(text: string, ms: number) {
  const moved = (date: string, clock: string) => new Date(Date.parse(`${date}T${clock}Z`) + ms);
  const stamp = /(\d{4}-\d\d-\d\d)([T ])(\d\d:\d\d:\d\d)|\b([IWEF])0304 (\d\d:\d\d:\d\d)|Mar 04 (\d\d:\d\d:\d\d)/g;
  return text.replace(stamp, (_whole, date, separator, clock, level, klogClock, syslogClock) => {
    const time = moved(date ?? '2025-03-04', clock ?? klogClock ?? syslogClock);
    const [iso, [, day, month]] = [time.toISOString(), time.toUTCString().split(' ')];
    if (date) return iso.slice(0, 19).replace('T', separator);
    return `${level ? `${level}${iso.slice(5, 7)}${day}` : `${month} ${day}`} ${iso.slice(11, 19)}`;
  });
}

const word = (length: number) => fc.stringMatching(new RegExp(`^[a-z]{${length}}$`));
// Some shifts put New Year, or a leap day's end, in the middle of the incident.
const TO_MIDNIGHTS = ['2026-01-01T00:00:00Z', '2024-03-01T00:00:00Z'].map(
  (midnight) => Date.parse(midnight) - Date.parse('2025-03-04T11:57:30Z'),
);
const shift = fc.oneof(
  fc.constantFrom(...TO_MIDNIGHTS),
  fc.integer({ min: -1e8, max: 1e8 }).map((seconds) => seconds * 1000),
);
const SAVED_AS = {
  CRLF: (text: string) => Buffer.from(text.replaceAll('\n', '\r\n')),
  'UTF-8 with a BOM': (text: string) => Buffer.from(`\ufeff${text}`),
  'UTF-16': (text: string) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'no last line end': (text: string) => Buffer.from(text.trimEnd()),
};

describe.each([
  { name: 'a gather', files: GATHER, top: 'ovn/openflow-programming-failed' },
  { name: 'a paste', files: PASTE, top: 'network/conntrack-full' },
])('the diagnosis of $name', async ({ files, top }) => {
  const expected = await diagnosisOf(files);
  const expectSameFor = <T>(values: fc.Arbitrary<T>, change: (value: T) => Record<string, string | Buffer>) =>
    fc.assert(
      fc.asyncProperty(values, async (value) => {
        expect(await diagnosisOf(change(value))).toEqual(expected);
      }),
      runs(15),
    );

  test('is a fault with its cause first', () => expect(expected).toMatchObject({ verdict: 'fault', top }));

  test('survives new names for hosts, pods and namespaces', () =>
    expectSameFor(fc.tuple(word(6), word(8), word(4)), ([host, pod, namespace]) => {
      const rename = (text: string) =>
        text.replaceAll('worker-', `${host}-`).replaceAll('checkout', pod).replaceAll('shop', namespace);
      return rewritten(files, rename, rename);
    }));

  test('survives a shift of all times', () =>
    expectSameFor(shift, (ms) => rewritten(files, (text) => shifted(text, ms))));

  test('survives another order of files', () => {
    const entries = Object.entries(files);
    return expectSameFor(fc.shuffledSubarray(entries, { minLength: entries.length }), Object.fromEntries);
  });

  test.each(Object.entries(SAVED_AS))('survives being saved as %s', async (_name, save) => {
    expect(await diagnosisOf(rewritten(files, save))).toEqual(expected);
  });

  test('survives healthy noise', () =>
    expectSameFor(
      fc.array(fc.tuple(word(7), fc.integer({ min: 10, max: 57 })), { minLength: 1, maxLength: 40 }),
      (noise) => {
        const lines = noise.map(
          ([name, minute]) =>
            `I0304 11:${minute}:00.000000       1 sync.go:9] synced ${name} with 0 errors, timeout 30s`,
        );
        const path = files === GATHER ? 'namespaces/other/pods/quiet/main/main/logs/current.log' : 'quiet.log';
        return { ...files, [path]: `${lines.sort().join('\n')}\n` };
      },
    ));
});
