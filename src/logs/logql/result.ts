// What a query gives: plain data, which `query --format json` prints and the served page draws.

export interface ResultLine {
  /** RFC 3339; null where the log does not tell the year, or the time at all. */
  time: string | null;
  /** As much of the time as is known, for display. */
  timeText: string;
  level: string | null;
  labels: Record<string, string>;
  text: string;
  input: number;
  file: string;
  /** Present where line numbers were asked for. */
  line?: number;
}

export interface ResultSeries {
  labels: Record<string, string>;
  points: { time: string | null; timeText: string; value: number }[];
}

export type QueryResult = { warnings: string[] } & (
  | {
      type: 'lines';
      lines: ResultLine[];
      more: boolean;
      /** On the served page: how many lines come before these. */
      skipped?: number;
      /** The texts that the query's filters look for. */ sought: string[];
    }
  | { type: 'series'; series: ResultSeries[]; stepMs: number }
);

/** A short name for who wrote a line: `pod/container`, `host/program`, or else its file. */
export function writerOf({ labels, file }: Pick<ResultLine, 'labels' | 'file'>): string {
  const { pod, container, host, systemd_unit: unit, syslog_identifier: program } = labels;
  const parts = pod ? [pod, container] : [host, unit?.replace(/\.service$/, '') ?? program];
  return parts.filter(Boolean).join('/') || file;
}
