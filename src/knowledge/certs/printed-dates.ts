// Certificates' dates in pasted output: kubeadm's table, and what openssl and curl print.
import type { Cluster } from '../../model/cluster.ts';
import type { PastedLine } from '../../model/observation.ts';
import { clockOf } from '../../model/time.ts';

export interface ListedCertificate {
  name: string;
  /** Negative once it has expired. */
  daysLeft: number;
  line: PastedLine;
}

const ROW =
  /^\s*(?<name>[\w.-]+)\s+[A-Z][a-z]{2} \d\d, \d{4} \d\d:\d\d UTC\s+(?:<invalid>|(?<count>\d+)(?<unit>[ydhms]))/;
const DAYS: Record<string, number> = { y: 365, d: 1 };

/** The rows of a pasted `kubeadm certs check-expiration`. */
export function listedCertificates(cluster: Cluster): ListedCertificate[] {
  return cluster.pastes.flat().flatMap((line) => {
    const { name, count, unit = '' } = ROW.exec(line.text)?.groups ?? {};
    return name ? [{ name, daysLeft: count ? Number(count) * (DAYS[unit] ?? 0) : -1, line }] : [];
  });
}

export interface LapsedCertificate {
  line: PastedLine;
  notAfter: string;
  agoMs: number;
}

const NOT_AFTER = /^\W*(?:notAfter=|Not After ?: |expire date: )([A-Z][a-z]{2} +\d+ [\d:]{8} \d{4} GMT)/;
const DATE_OUTPUT = /^[A-Z][a-z]{2} ([A-Z][a-z]{2} +\d+ [\d:]{8}) [A-Z]{3,4} (\d{4})$/;
// The zone that `date` prints is not resolved, so a certificate must be past by more than any offset.
const ZONE_MARGIN_MS = 14 * 3_600_000;

/** The certificates that openssl or curl printed, and whose end is before the present that the paste shows. */
export function lapsedCertificates(cluster: Cluster): LapsedCertificate[] {
  const lines = cluster.pastes.flat();
  const [, clock, year] = lines.map(({ text }) => DATE_OUTPUT.exec(text)).findLast(Boolean) ?? [];
  const now = clock ? Date.parse(`${clock} ${year} GMT`) : cluster.now;
  if (now === undefined || clockOf(now) !== 'absolute') return [];
  return lines.flatMap((line) => {
    const notAfter = NOT_AFTER.exec(line.text)?.[1];
    const agoMs = now - Date.parse(notAfter ?? '');
    return notAfter && agoMs > ZONE_MARGIN_MS ? [{ line, notAfter, agoMs }] : [];
  });
}
