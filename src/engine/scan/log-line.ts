import { messageOfLine, parseLogLine, type LogLine } from '../../formats/log-line.ts';
import { plainText } from '../../formats/paste/rows.ts';
import { peelLinePrefix } from '../../formats/paste/line-start.ts';
import { withoutControls } from '../../formats/text.ts';
import type { Episode, Source } from '../../model/observation.ts';
import type { Time } from '../../model/time.ts';
import { EpisodeCollector, type Occurrence } from './episodes.ts';
import { errorLineMatch, type Matcher } from './matcher.ts';
import type { WrittenLine } from './sighting.ts';
import { decodeWaiting, type WaitingLines } from './waiting-lines.ts';
import { withJournalWriter, writerOfPath } from './writers.ts';

export function occurrenceOf(written: WrittenLine, source: Source): { occurrence: Occurrence; parsed: LogLine } {
  const text = source.loose ? plainText(written.text) : withoutControls(written.text);
  const peeled = source.loose ? peelLinePrefix(text, writerOfPath) : undefined;
  const parsed = parseLogLine(peeled?.text ?? text);
  const occurrence: Occurrence = {
    message: messageOfLine(parsed),
    source: withJournalWriter(peeled?.writer ? { ...source, ...peeled.writer } : source, parsed),
    time: parsed.time,
    until: parsed.until,
    count: undefined,
    lastRepeat: undefined,
    written,
  };
  return { occurrence, parsed };
}

/** The lines of one error template in one chunk. They are parsed only if something asks, which on most inputs nothing does. */
export interface ErrorTemplate {
  first: WrittenLine;
  /** The start of the last line. */
  lastHead: string;
  /** For a first line that has no time: that of the record which it continues. */
  inheritedTime: Time | undefined;
  count: number;
  fatal: boolean;
  known: boolean;
}

export function errorEpisodes(templates: readonly ErrorTemplate[], source: Source): Episode[] {
  const collector = new EpisodeCollector();
  for (const { first, lastHead, inheritedTime, count, fatal, known } of templates) {
    const { occurrence, parsed } = occurrenceOf(first, source);
    Object.assign(occurrence, { count, time: parsed.time ?? inheritedTime, until: parseLogLine(lastHead).time });
    collector.add(occurrence, [errorLineMatch(occurrence.message, fatal || parsed.level === 'fatal', known)]);
  }
  return collector.finish();
}

export function waitingEpisodes(chunks: readonly WaitingLines[], source: Source, matcher: Matcher): Episode[] {
  const collector = new EpisodeCollector();
  for (const line of chunks.flatMap(decodeWaiting)) {
    const { occurrence } = occurrenceOf(line, source);
    collector.add(occurrence, matcher.matchText(occurrence.message));
  }
  return collector.finish();
}
