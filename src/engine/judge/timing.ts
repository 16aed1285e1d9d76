// Whether the times allow one finding to explain another.
import type { Cluster } from '../../model/cluster.ts';
import type { Judged } from '../../model/diagnosis.ts';
import type { Timing } from '../../model/needs.ts';
import { elapsed, minutes } from '../../model/time.ts';

/** `unknown` where the times cannot be compared, or are those of lines that a person picked out. */
export type Fit = 'yes' | 'no' | 'unknown';

const DEFAULT_LAG_MS = minutes(5);
const DEFAULT_LEAD_MS = minutes(1);
// A paste starts wherever its author began to copy, so its first line says little about what came first.
const PASTE_SLACK_MS = minutes(60);

/**
 * `close` findings concern one pod, and need only overlap. Only a container's last log is kept, so the error that has
 * crashed it since 10:00 may first be seen at 10:40.
 */
export function fitsTime(cause: Judged, effect: Judged, timing: Timing, close: boolean, cluster: Cluster): Fit {
  const { leadMs = DEFAULT_LEAD_MS, lagMs = DEFAULT_LAG_MS } = timing;
  const delay = elapsed(cause.start, effect.start);
  const outlastsCause = cause.status === 'recovered' && effect.status === 'active';
  // An outage that is over does not explain a mistake that stands in a spec, such as a wrong port.
  if (outlastsCause && effect.defect && effect.confidence === 'high') return 'no';
  if (predatesDefect(effect, cause, cluster)) return 'no';
  if (delay === undefined) {
    if (outlastsCause) return 'no';
    return cause.onset === 'standing' && !cause.chosen ? 'yes' : 'unknown';
  }
  const slack = cause.chosen || effect.chosen ? PASTE_SLACK_MS : 0;
  if (delay < -leadMs) {
    if (cause.onset === 'standing' && cause.status !== 'recovered' && effect.status !== 'recovered') return 'yes';
    const overlapIsEnough = close || (cause.chosen && !shareWriter(cause, effect));
    const effectWasOver =
      effect.status !== 'active' && (elapsed(effect.end ?? effect.start, cause.start) ?? 0) > leadMs + slack;
    if (!overlapIsEnough || effectWasOver || outlastsCause) return 'no';
    return close ? 'yes' : 'unknown';
  }
  if (cause.status === 'active') return 'yes';
  // A cause that the objects show to be over explains nothing that goes on, unless its `lagMs` says that damage lasts.
  if (outlastsCause && !cause.statusFromSilence && timing.lagMs === undefined) return 'no';
  const lag = elapsed(cause.end ?? cause.start, effect.start) ?? 0;
  if (lag <= lagMs) return 'yes';
  return cause.status === 'unknown' && lag <= lagMs + slack ? 'unknown' : 'no';
}

/**
 * A harmless error that a pod has logged since 09:00 does not explain its crash at 10:00, nor a finding with a defect.
 */
export function isChronicBeside(noise: Judged, effect: Judged): boolean {
  const isNoise = noise.harmless !== undefined && noise.latent === undefined && noise.basis.length > 0;
  return (
    isNoise && !noise.chosen && (effect.defect !== undefined || (elapsed(noise.start, effect.start) ?? 0) > minutes(2))
  );
}

/** Whether the effect was over before the object at fault existed, or had been going on for long by then. */
function predatesDefect(effect: Judged, { defect }: Judged, cluster: Cluster): boolean {
  const created = defect && cluster.get(defect.object)?.createdAt;
  // A table's ages are rounded to hours or days.
  if (created === undefined || cluster.get(defect!.object)?.partial) return false;
  const lead = effect.status === 'recovered' ? elapsed(effect.end, created) : undefined;
  return (lead ?? 0) > 0 || (elapsed(effect.start, created) ?? 0) > PASTE_SLACK_MS;
}

/** Whether both stand in one writer's lines, whose order can be trusted even in a paste. */
function shareWriter(cause: Judged, effect: Judged): boolean {
  const writer = ({ basis: [first] }: Judged): string | undefined =>
    first &&
    [first.source.input, first.source.file, first.source.command, first.source.pod, first.source.node].join('|');
  return writer(cause) !== undefined && writer(cause) === writer(effect);
}
