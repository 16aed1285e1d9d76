// Questions about a finding, for the `when` of a need, an edge or an excuse.
import type { Cluster } from '../../model/cluster.ts';
import type { Candidate } from '../../model/diagnosis.ts';

export type FindingTest = (finding: Candidate, cluster: Cluster) => boolean;

export const isHarmful = ({ harmless }: Candidate): boolean => !harmless;
export const isSure = ({ confidence }: Candidate): boolean => confidence === 'high';

export function hasVariant(...variants: string[]): (finding: Candidate) => boolean {
  return ({ variant = '' }) => variants.includes(variant);
}

/** Its messages, and the first and last of its latest observations. */
export function textOf({ basis, messages = [] }: Candidate): string {
  return [...messages, ...basis.slice(-20).flatMap(({ first, last }) => [first.message, last.message])].join('\n');
}

export function says(finding: Candidate, pattern: RegExp): boolean {
  const texts = [
    ...(finding.messages ?? []),
    ...finding.basis.flatMap(({ first, last }) => [first.message, last.message]),
  ];
  return texts.some((text) => pattern.test(text));
}

/** Whether a finding is about a pod or workload with such a name. */
export function concerns({ entities }: Candidate, pattern: RegExp): boolean {
  return entities.some(({ kind, name }) => kind !== 'Node' && kind !== 'ClusterOperator' && pattern.test(name));
}

/** Whether a finding of an operator or an upgrade is about the machine config pools. */
export function isAboutPools(finding: Candidate): boolean {
  return (
    finding.entities.some(({ name }) => name === 'machine-config') ||
    says(finding, /machine-config\b|MachineConfigPool|PoolsFailed|DegradedPool/)
  );
}

/** False only if both findings name their nodes, and have none in common. */
export function mayShareNode(...findings: [Candidate, Candidate]): boolean {
  const [ours = [], theirs = []] = findings.map(({ entities }) => entities.filter(({ kind }) => kind === 'Node'));
  return ours.length === 0 || theirs.length === 0 || ours.some((a) => theirs.some((b) => a.name === b.name));
}

/** Whether it repeats the machine-config operator's word that a pool has degraded nodes, and is not merely behind. */
export function reportsDegradedPool(finding: Candidate): boolean {
  return says(finding, /pool degraded: true|is not ready, retrying\. Status: \([^)]{0,200}degraded: [1-9]/);
}
