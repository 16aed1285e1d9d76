// When a line was written: its own time with a year, or that of the last line before it that has one.
import { parseLogLine } from '../formats/log-line.ts';
import { parseTime } from '../formats/time.ts';
import { clockOf, earliest, latest, withYearOf, type Time } from '../model/time.ts';
import { LogReader } from './reader.ts';
import type { LogFile, LogStore } from './store.ts';

/** A Time holds milliseconds; `nanos` is the rest, which orders the lines of one millisecond. */
export interface LineTime {
  time: Time | undefined;
  nanos: number;
}

export const NO_STAMP: LineTime = { time: undefined, nanos: 0 };

const WINDOW_BYTES = 2 ** 13;
const FRACTION = /\d\d:\d\d:\d\d[.,](\d{3})(\d{0,6})/;
const EXPORTED_FRACTION = /"time(?:stamp)?": ?"[^"]*\.(\d{3})(\d{0,6})[^"]*"\}$/;
const JOURNAL_HEADER = /^-- (?:Logs|Journal) begins? at .* ends? at \w+ (.*)/;

export class LogClock {
  readonly #store: LogStore;
  readonly #reader: LogReader;
  readonly #references = new Map<LogFile | LogStore, Time | undefined>();

  constructor(store: LogStore) {
    this.#store = store;
    this.#reader = new LogReader(store);
  }

  /** `time` is what `parseLogLine` found in `raw`. */
  stamp(file: LogFile, raw: string, time: Time): LineTime {
    const [, ms, rest] = (raw.startsWith('{') ? EXPORTED_FRACTION.exec(raw) : null) ?? FRACTION.exec(raw) ?? [];
    return {
      time:
        clockOf(time) === 'yearless'
          ? withYearOf(time, this.#referenceFor(file)) - (this.#store.facts.zones.get(file.inputName) ?? 0)
          : time,
      nanos: rest && Number(ms) === time % 1000 ? Number(rest.padEnd(6, '0')) : 0,
    };
  }

  /** The stamp of the last line that has a time between the line starts `from` and `to`. */
  lastStamp(file: LogFile, from: number, to: number): LineTime | undefined {
    for (let window = WINDOW_BYTES, end = to; end > from; window = Math.min(window * 2, 2 ** 23)) {
      const start = Math.max(end - window, from);
      // The window may begin inside a line, which is then left for the next one.
      const lines = [...this.#reader.lines(file, start, end)].slice(start > from ? 1 : 0);
      for (const { text } of lines.toReversed()) {
        const { time } = parseLogLine(text);
        if (time !== undefined) return this.stamp(file, text, time);
      }
      end = lines[0]?.offset ?? start;
    }
    return undefined;
  }

  /** From the first to the last time in any log, judged by how each starts and ends. */
  span(): { start: Time; end: Time } | undefined {
    const times = this.#store.files.flatMap((file) => {
      const [first] = this.#timesAtStart(file);
      if (first === undefined) return [];
      return [this.stamp(file, '', first).time, this.lastStamp(file, 0, file.size)?.time];
    });
    const [start, end] = [earliest(times), latest(times)];
    return start === undefined || end === undefined ? undefined : { start, end };
  }

  #referenceFor(file: LogFile): Time | undefined {
    if (!this.#references.has(file)) {
      // If nothing gives a year, the log's own first line is the reference, so that 1 January still follows 31
      // December.
      this.#references.set(file, this.#yearIn(file) ?? this.#bundleReference() ?? this.#timesAtStart(file)[0]);
    }
    return this.#references.get(file);
  }

  #bundleReference(): Time | undefined {
    const store = this.#store;
    if (!this.#references.has(store)) {
      let reference = store.facts.gatheredAt;
      for (const file of store.files) reference ??= this.#yearIn(file);
      this.#references.set(store, reference);
    }
    return this.#references.get(store);
  }

  #yearIn(file: LogFile): Time | undefined {
    const [first] = this.#reader.lines(file, 0, Math.min(file.size, WINDOW_BYTES));
    const journalEnd = parseTime(JOURNAL_HEADER.exec(first?.text ?? '')?.[1] ?? '');
    return journalEnd ?? this.#timesAtStart(file).find((time) => clockOf(time) === 'absolute');
  }

  #timesAtStart(file: LogFile): Time[] {
    const lines = [...this.#reader.lines(file, 0, Math.min(file.size, WINDOW_BYTES))];
    return lines.flatMap(({ text }) => parseLogLine(text).time ?? []);
  }
}
