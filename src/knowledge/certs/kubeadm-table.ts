import type { Cluster } from '../../model/cluster.ts';
import type { PastedLine } from '../../model/observation.ts';

export interface Listed {
  name: string;
  /** Negative once it has expired. */
  daysLeft: number;
  line: PastedLine;
}

const ROW =
  /^\s*(?<name>[\w.-]+)\s+[A-Z][a-z]{2} \d\d, \d{4} \d\d:\d\d UTC\s+(?:<invalid>|(?<count>\d+)(?<unit>[ydhms]))/;
const DAYS: Record<string, number> = { y: 365, d: 1 };

/** The rows of a pasted `kubeadm certs check-expiration`. */
export function listedCertificates(cluster: Cluster): Listed[] {
  return cluster.pastes.flat().flatMap((line) => {
    const { name, count, unit = '' } = ROW.exec(line.text)?.groups ?? {};
    return name ? [{ name, daysLeft: count ? Number(count) * (DAYS[unit] ?? 0) : -1, line }] : [];
  });
}
