// What the HTML file and the script inside it both need.
import { LIVE_INPUT } from '../model/collector.ts';
import type { Entity } from '../model/entity.ts';
import type { EntityPath, PathHop } from '../model/path.ts';
import type { Finding, ObjectState, Report, Role, Verdict } from '../model/report.ts';
import { shellArgument } from '../model/words.ts';

export interface Inventory {
  objects: ObjectState[];
  /** How many more the input has. */
  unlisted: number;
  /** Many paths pass the same node or Service, so each hop is held once. */
  hops: PathHop[];
  /** By `entityKey`, with indexes into `hops`. */
  paths: Record<string, Omit<EntityPath, 'hops'> & { hops: number[] }>;
}

export interface PageData {
  report: Report;
  inventory: Inventory;
  /** By `faultline serve`, which also answers for the bundle's logs. */
  served: boolean;
}

const VERDICT_NAMES: Record<Verdict, string> = {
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
  if (findings[0]?.failure && findings[0].role !== 'benign') return findings[0];
  const harm = findings.find(({ role, status }) => role === 'symptom' && status !== 'recovered');
  return (verdict === 'inconclusive' ? harm : undefined) ?? findings.find(({ role }) => role !== 'benign');
}

/** A CI run that failed for a named reason is not inconclusive to its reader, whatever is known of its cluster. */
export function verdictName(report: Report): string {
  return leadOf(report)?.failure ? 'Failed' : VERDICT_NAMES[report.verdict];
}

export function headlineOf(report: Report): string {
  if (report.verdict === 'no-evidence') return 'Nothing in the input was recognised';
  return leadOf(report)?.title ?? 'No fault was found';
}

/** The command that shows an object's path in a report's inputs. It has no `-n`, which would change the findings' keys. */
export function whyCommand({ kind, namespace, name }: Entity, inputs: readonly string[]): string {
  const subject = [kind.toLowerCase(), namespace, name].filter(Boolean).join('/');
  const sources = inputs.map((input, index) => (index === 0 && input === LIVE_INPUT ? '--live' : input));
  return ['faultline', 'why', subject, ...sources].map(shellArgument).join(' ');
}
