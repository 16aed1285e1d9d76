import { quotedSpanAt, subjectOf } from '../../formats/mentions.ts';
import { extended, remembered } from '../../model/collections.ts';
import type { Episode, Sighting, Source } from '../../model/observation.ts';
import { DEFAULT_QUIET_MS, type Signal } from '../../model/signal.ts';
import { elapsed, withYearOf, type Span, type Time } from '../../model/time.ts';
import { windowAround } from './citations.ts';
import type { Match } from './matcher.ts';
import { FoundSighting, type Cite, type WrittenLine } from './sighting.ts';

const MAX_MESSAGE_LENGTH = 3000;

/** A message that matched. An event stands for `count` repeats up to `until`. */
export interface Occurrence {
  message: string;
  source: Source;
  time: Time | undefined;
  until?: Time;
  count?: number;
  /** Reads the last of those repeats, where it has a line of its own. */
  lastRepeat?(): Occurrence;
  /** The line itself, which can cross to another thread, or how to cite it. */
  written: WrittenLine | Cite;
}

// Most matches only lengthen an episode, so sightings wait until it is known which ones are kept.
interface Pending {
  match: Match;
  occurrence: Occurrence;
  time: Time | undefined;
}

export interface OpenEpisode extends Span {
  key: string;
  source: Source;
  count: number;
  first: Pending;
  last: Pending;
  peak: Pending;
}

interface WriterEpisodes {
  writerKey: string;
  latestByKey: Map<string, OpenEpisode>;
}

/** Folds the matches of one file, or one chunk of it, into episodes. */
export class EpisodeCollector {
  private readonly episodes: OpenEpisode[] = [];
  private readonly byWriter = new Map<string, WriterEpisodes>();
  private last: { source: Source; writer: WriterEpisodes } | undefined;

  add(occurrence: Occurrence, matches: readonly Match[]): void {
    const about = subjectOf(occurrence.message) ?? occurrence.source.about;
    const { writerKey, latestByKey } = this.writerOf(occurrence.source);
    const aboutKey = about ? `${about.namespace}|${about.name}` : '';
    for (const match of matches) {
      const inner = quotedSpanAt(occurrence.message, match.index);
      const quoted = inner !== undefined;
      const start = inner ? withYearOf(inner.start!, occurrence.time) : occurrence.time;
      const end = inner ? withYearOf(inner.end!, occurrence.time) : (occurrence.until ?? start);
      const ownKey = `${match.signal.id}|${match.key}${aboutKey}${quoted ? '|quoted' : ''}`;
      const pending = { match, occurrence, time: start };
      const count = occurrence.count ?? 1;
      const open = latestByKey.get(ownKey);
      if (open && continues(match.signal, open, { start, end })) {
        open.count += count;
        if (widen(open, start, end)) open.last = pending;
        if (peakOf(match.signal, match) > peakOf(match.signal, open.peak.match)) open.peak = pending;
      } else {
        const source = about === occurrence.source.about ? occurrence.source : extended(occurrence.source, { about });
        const key = `${ownKey}|${writerKey}`;
        // A container's last words are quoted from its own log, so it is still their author.
        const author = quoted && source.medium !== 'termination' ? extended(source, { quoted }) : source;
        const episode = { key, source: author, count, start, end, first: pending, last: pending, peak: pending };
        this.episodes.push(episode);
        latestByKey.set(ownKey, episode);
      }
    }
  }

  private writerOf(source: Source): WriterEpisodes {
    if (this.last?.source === source) return this.last.writer;
    const writerKey = `${source.medium}|${source.node}|${source.unit}|${source.pod}|${source.container}|${source.label}|${source.hearsay}|${source.condition}`;
    const writer = remembered(this.byWriter, writerKey, () => ({ writerKey, latestByKey: new Map() }));
    this.last = { source, writer };
    return writer;
  }

  finish(): Episode[] {
    return this.episodes.map((kept) => {
      const { key, source, count, start, end } = kept;
      const { signal } = kept.first.match;
      const first = sightingOf(kept.first);
      const repeat = kept.last.occurrence.lastRepeat?.();
      const latestSeen = repeat ? { match: kept.last.match, occurrence: repeat, time: end } : kept.last;
      const last = latestSeen === kept.first ? first : sightingOf(latestSeen);
      const peak = signal.peak === undefined ? undefined : sightingOf(kept.peak);
      return { signal: signal.id, key, source, count, start, end, first, last, peak };
    });
  }
}

/** Appends the episodes of a file's next chunk, joining those that the cut divided. */
export function appendChunk(
  episodes: Episode[],
  latestByKey: Map<string, Episode>,
  next: Episode,
  signal: Signal,
): void {
  const open = latestByKey.get(next.key);
  if (!open || !continues(signal, open, next)) {
    episodes.push(next);
    latestByKey.set(next.key, next);
    return;
  }
  open.count += next.count;
  if (widen(open, next.start, next.end)) open.last = next.last;
  if (open.peak && next.peak && peakOf(signal, next.peak) > peakOf(signal, open.peak)) open.peak = next.peak;
}

/** Stretches `span` over the given times, and says whether they end it. */
function widen(span: Span, start: Time | undefined, end: Time | undefined): boolean {
  if (span.start === undefined || (elapsed(span.start, start) ?? 0) < 0) span.start = start;
  const endsIt = (elapsed(span.end, end) ?? 0) >= 0;
  if (endsIt) span.end = end ?? span.end;
  return endsIt;
}

function continues(signal: Signal, episode: Span, next: Span): boolean {
  if (signal.keep === 'each') return false;
  const quietMs = signal.quietMs ?? DEFAULT_QUIET_MS;
  return (elapsed(episode.end, next.start) ?? 0) <= quietMs && (elapsed(next.end, episode.start) ?? 0) <= quietMs;
}

function peakOf(signal: Signal, { fields }: Pick<Match, 'fields'>): number {
  return signal.peak === undefined ? 0 : Number(fields[signal.peak] ?? 0);
}

function sightingOf({ match, occurrence, time }: Pending): Sighting {
  return new FoundSighting({
    time,
    fields: match.fields,
    message: windowAround(occurrence.message, match.index, match.matched.length, MAX_MESSAGE_LENGTH),
    matched: match.matched,
    written: occurrence.written,
    place: occurrence.source,
  });
}
