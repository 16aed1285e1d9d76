import { addNew, sumBy } from '../../model/collections.ts';
import type { Candidate, Diagnosis, Draft } from '../../model/diagnosis.ts';
import { uniqueEntities } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Observation } from '../../model/observation.ts';
import type { Status } from '../../model/report.ts';
import { earliest, latest } from '../../model/time.ts';

type Defaults = Pick<Diagnosis, 'id' | 'component' | 'fix' | 'canBeRoot' | 'onset' | 'layer'>;

const MOST_EVIDENCE = 8;

/** Fills in what a draft leaves to its observations and its diagnosis. */
export function toCandidate(draft: Draft, diagnosis: Defaults): Candidate {
  const { basis = [] } = draft;
  const only = (holds: (observation: Observation) => boolean | undefined): boolean =>
    basis.length > 0 && basis.every(holds);
  const onlyHearsay = only(({ source }) => source.hearsay);
  const flakeOnly = { why: 'It shows only in the output of tests that passed on another try.' };
  const latent = draft.latent === undefined ? undefined : ({ why: draft.latent, unless: 'harm' } as const);
  return {
    ...draft,
    id: diagnosis.id,
    basis,
    chosen: draft.chosen ?? only(({ source }) => source.chosen),
    start: draft.start ?? earliest(basis.map(({ start }) => start)),
    end: draft.end ?? latest(basis.map(({ end }) => end)),
    status: draft.status ?? combinedStatus(basis),
    statusFromSilence: draft.status === undefined,
    confidence: onlyHearsay ? 'low' : draft.confidence,
    evidence: [...distinctEvidence(draft.evidence ?? evidenceOf(basis)), ...(draft.measuredAt ?? [])],
    entities: uniqueEntities([...(draft.entities ?? basis.map(({ subject }) => subject)), draft.defect?.object]),
    related: uniqueEntities(draft.related ?? []),
    measurements: { count: basis.length > 0 ? sumBy(basis, ({ count }) => count) : undefined, ...draft.measurements },
    harmless: only(({ source }) => source.flake) ? flakeOnly : (draft.harmless ?? latent),
    canBeRoot: draft.canBeRoot ?? diagnosis.canBeRoot,
    component: draft.component ?? diagnosis.component,
    onset: draft.onset ?? diagnosis.onset ?? 'observed',
    layer: diagnosis.layer ?? 'step',
    fix: draft.fix ?? diagnosis.fix,
  };
}

export function combinedStatus(parts: readonly { status: Status }[]): Status {
  if (parts.some(({ status }) => status === 'active')) return 'active';
  return parts.length > 0 && parts.every(({ status }) => status === 'recovered') ? 'recovered' : 'unknown';
}

/** The first sighting, then one of each other signal, the worst, and the last. */
function evidenceOf(basis: readonly Observation[]): Evidence[] {
  const firstHand = basis.filter(({ source }) => !source.hearsay && !source.quoted && !source.flake);
  const cited = firstHand.length > 0 ? firstHand : basis;
  const signals = new Set<string>();
  const firsts = cited.filter(({ signal }) => addNew(signals, signal));
  const end = latest(cited.map((observation) => observation.end));
  const last = cited.findLast((observation) => observation.end === end);
  return [
    ...firsts.flatMap(({ first, peak }) => [...first.evidence, ...(peak?.evidence ?? [])]),
    ...(last?.last.evidence ?? []),
  ];
}

export function distinctEvidence(evidence: readonly Evidence[]): Evidence[] {
  const seen = new Set<string>();
  return evidence
    .filter(({ input, file, line, text }) => text && addNew(seen, `${input}/${file}:${line}:${text}`))
    .slice(0, MOST_EVIDENCE);
}
