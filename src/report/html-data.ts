// What the HTML file and the script inside it both need.
import type { Finding, Report, Role, Verdict } from '../model/report.ts';

export interface PageData {
  report: Report;
  /** By `faultline serve`, which also answers for the bundle's logs. */
  served: boolean;
}

export const VERDICT_NAMES: Record<Verdict, string> = {
  fault: 'Fault',
  inconclusive: 'Inconclusive',
  recovered: 'Recovered',
  healthy: 'Healthy',
  'no-evidence': 'No evidence',
};

export const ROLE_NAMES: Record<Role, string> = {
  cause: 'Cause',
  anomaly: 'Anomaly',
  symptom: 'Symptom',
  benign: 'Set aside',
};

/** The finding that the verdict rests on. */
export function leadOf({ verdict, findings }: Report): Finding | undefined {
  if (verdict === 'healthy' || verdict === 'no-evidence') return undefined;
  const harm = findings.find(({ role, status }) => role === 'symptom' && status !== 'recovered');
  return (verdict === 'inconclusive' ? harm : undefined) ?? findings.find(({ role }) => role !== 'benign');
}

export function headlineOf(report: Report): string {
  if (report.verdict === 'no-evidence') return 'Nothing in the input was recognised';
  return leadOf(report)?.title ?? 'No fault was found';
}
