import type { Evidence } from './evidence.ts';
import type { Time } from './time.ts';

/** A `share` is between 0 and 1. */
export type Unit = 'seconds' | 'share' | 'cores' | 'bytes' | 'per second';

/** What series are reduced to, whatever program exported them. */
export const MEASURES = {
  cpu: { unit: 'cores', words: 'CPU use' },
  throttling: { unit: 'share', words: 'throttled share of CPU periods' },
  memory: { unit: 'bytes', words: 'memory use' },
  requests: { unit: 'per second', words: 'request rate' },
  errors: { unit: 'share', words: 'share of failed requests' },
  latency: { unit: 'seconds', words: 'latency' },
  'median-latency': { unit: 'seconds', words: 'median latency' },
  loss: { unit: 'share', words: 'share of packets lost or sent again' },
  'disk-use': { unit: 'share', words: 'disk use' },
  'etcd-sync': { unit: 'seconds', words: "99th percentile of etcd's log syncs" },
  'etcd-commit': { unit: 'seconds', words: "99th percentile of etcd's commits" },
  'etcd-peers': { unit: 'seconds', words: "99th percentile of etcd's round trips to its peers" },
  'etcd-elections': { unit: 'per second', words: "rate of etcd's leader changes" },
  'api-latency': { unit: 'seconds', words: "API server's mean latency" },
  'api-rejections': { unit: 'per second', words: "API server's rate of rejections" },
} as const satisfies Record<string, { unit: Unit; words: string }>;
export type Measure = keyof typeof MEASURES;

export type Labels = Readonly<Record<string, string | undefined>>;

/** Stands for the time of a sample that states none, as in a pasted `/metrics` or `kubectl top`. */
export const UNDATED: Time = 0;

/** The samples of one series, by time. A counter's values never fall: its resets have been added back. */
export interface Series {
  /** The metric's name. A dashboard's column, or the result of a query, has only a `title`. */
  name?: string;
  title?: string;
  labels: Labels;
  /** Whether a titled series stated its unit, so that its values are in seconds, bytes, cores or shares. */
  hasUnit?: boolean;
  times: Time[];
  values: number[];
  cite(index: number): Evidence;
}

/** A measure of one thing over time, as a report draws it. */
export interface Chart {
  /** `latency of shop/cart` */
  label: string;
  /** Left out where the input does not state one. */
  unit?: Unit;
  before?: number;
  after: number;
  changedAt?: string;
  points: [time: string, value: number][];
}

export function formatMeasured(value: number, unit: Unit | undefined): string {
  const rounded = (amount: number): number => Number(amount.toPrecision(amount < 100 ? 2 : 3));
  if (unit === 'seconds') return value < 1 ? `${rounded(value * 1000)} ms` : `${rounded(value)} s`;
  if (unit === 'share') return `${rounded(value * 100)}%`;
  if (unit === 'bytes') return `${rounded(value / 2 ** 20)} MiB`;
  return unit ? `${rounded(value)} ${unit}` : String(rounded(value));
}
