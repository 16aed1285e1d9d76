import type { NonEmpty } from '../../model/collections.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Sighting } from '../../model/observation.ts';
import type { Line } from '../../model/records.ts';
import type { Fields } from '../../model/signal.ts';
import type { Time } from '../../model/time.ts';
import { citeText, type Place } from './citations.ts';

export type WrittenLine = Line & Pick<Evidence, 'context'>;
export type Cite = (matched: string) => NonEmpty<Evidence>;

export interface SightingData extends Omit<Sighting, 'evidence'> {
  place: Place;
  written: WrittenLine | Cite;
}

/** Few sightings end up in a report, so the citation is only worked out when it is asked for. */
export class FoundSighting implements Sighting, SightingData {
  time: Time | undefined;
  readonly fields: Fields;
  readonly message: string;
  readonly matched: string;
  readonly place: Place;
  readonly written: WrittenLine | Cite;

  constructor(data: SightingData) {
    this.time = data.time;
    this.fields = data.fields;
    this.message = data.message;
    this.matched = data.matched;
    this.place = data.place;
    this.written = data.written;
  }

  get evidence(): NonEmpty<Evidence> {
    const { written, matched } = this;
    if (typeof written === 'function') return written(matched);
    const [cited] = citeText(this.place, [written], matched);
    return [written.context ? { ...cited, context: written.context } : cited];
  }
}
