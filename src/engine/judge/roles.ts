import type { Judged } from '../../model/diagnosis.ts';
import type { Link } from './links.ts';

/** Turns possible links into a graph without loops, and gives each finding its role. */
export function assignRoles(findings: readonly Judged[], links: readonly Link[]): void {
  const harmful = findHarmful(findings, links);
  const kept: Link[] = [];
  for (const link of links) {
    const { cause, effect } = link;
    if (!harmful.has(cause) || !harmful.has(effect) || effect.causes.includes(cause)) continue;
    if (effect.effects.length > 0 && descendants(effect).has(cause)) continue;
    cause.effects.push(effect);
    effect.causes.push(cause);
    if (link.path.length > 0) effect.paths.set(cause, link.path);
    kept.push(link);
  }
  for (const finding of findings) dropShortcuts(finding);
  const firmlyExplained = new Set(kept.filter(({ loose }) => !loose).map(({ effect }) => effect));

  for (const finding of findings) {
    if (!harmful.has(finding)) {
      finding.role = 'benign';
      finding.benignBecause = finding.harmless?.why;
    } else {
      finding.role = finding.canBeRoot && finding.causes.length === 0 ? 'cause' : 'symptom';
      if (finding.causes.length > 0 && !firmlyExplained.has(finding) && finding.confidence === 'high') {
        finding.confidence = 'medium';
      }
    }
  }
  for (const cause of findings.filter(({ role }) => role === 'cause')) {
    // A fault may be logged only once, as a read-only remount is. If its effects go on, so does it.
    if (cause.status !== 'active' && cause.effects.some(isGoingOn) && cause.statusFromSilence) cause.status = 'active';
  }
  for (const cause of findings.filter(({ role }) => role === 'cause')) {
    // A paste cannot show that a message stopped. It is taken to be over if all its causes are.
    for (const effect of descendants(cause)) {
      const followsOnlyTheOver = effect.causes.every(({ status }) => status === 'recovered');
      if (effect.status === 'unknown' && effect.statusFromSilence && followsOnlyTheOver) effect.status = 'recovered';
    }
  }
}

function isGoingOn(effect: Judged): boolean {
  return effect.status === 'active' && effect.causes.every(({ status }) => status !== 'active');
}

/**
 * A harmless finding becomes harmful through a link to a harmful one. Its `unless` says which: `harm` as that one's
 * cause, `explained` as its effect, and `linked` as either.
 */
function findHarmful(findings: readonly Judged[], links: readonly Link[]): Set<Judged> {
  const harmful = new Set(findings.filter(({ harmless }) => !harmless));
  for (let size = -1; size !== harmful.size;) {
    size = harmful.size;
    for (const { cause, effect, quoted } of links) {
      // An error that goes on is not harmless if present harm quotes it, as a Degraded operator may quote a DNS
      // timeout.
      const isBlamed = quoted && effect.status === 'active' && cause.status === 'active';
      if (harmful.has(effect) && (isBlamed || cause.harmless?.unless !== 'explained')) harmful.add(cause);
      if (harmful.has(cause) && effect.harmless?.unless !== 'harm') harmful.add(effect);
    }
  }
  return harmful;
}

export function descendants(finding: Judged, next: 'effects' | 'causes' = 'effects'): Set<Judged> {
  const found = new Set(finding[next]);
  for (const each of found) for (const further of each[next]) found.add(further);
  return found;
}

/** Where A explains B and B explains C, the link from A to C says nothing more. */
function dropShortcuts(effect: Judged): void {
  if (effect.causes.length < 2) return;
  const indirect = new Set(effect.causes.flatMap((cause) => [...descendants(cause, 'causes')]));
  for (const cause of effect.causes.filter((each) => indirect.has(each))) {
    cause.effects = cause.effects.filter((each) => each !== effect);
  }
  effect.causes = effect.causes.filter((cause) => !indirect.has(cause));
}
