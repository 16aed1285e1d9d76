import { aPaste } from './cluster.ts';

/** What a diagnosis makes of a paste: `ROLE VARIANT` for each finding, or `nothing`. */
export async function outcomeOf(id: string, ...lines: string[]) {
  const findings = (await aPaste(...lines).analyze()).all(id);
  return findings.map(({ role, variant }) => [role, variant].filter(Boolean).join(' ')).join(', ') || 'nothing';
}

export const causesIn = async (...lines: string[]) => (await aPaste(...lines).analyze()).causes;

/** A pod table from `NAME STATUS` rows; only a Running pod is ready. */
export function podTable(...rows: string[]) {
  const cells = rows.map((row) => row.split(' '));
  return [
    '$ kubectl get pods',
    `${'NAME'.padEnd(44)}READY   STATUS              RESTARTS   AGE`,
    ...cells.map(
      ([name = '', status = '']) =>
        `${name.padEnd(44)}${status === 'Running' ? 1 : 0}/1     ${status.padEnd(20)}${status === 'CrashLoopBackOff' ? 7 : 0}          40m`,
    ),
  ];
}

/** A pod in a crash loop, and its log. */
export function crashingWith(...log: string[]) {
  return [...podTable('cart-0 CrashLoopBackOff'), '$ kubectl logs cart-0', ...log];
}

export function failedPull(error: string) {
  return `  Warning  Failed  2m  kubelet  Failed to pull image "reg.a.test/app:1": pinging container registry reg.a.test: Get "https://reg.a.test/v2/": ${error}`;
}
