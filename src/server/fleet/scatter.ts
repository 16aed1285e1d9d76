// search.ci's chart: a dot per run, by when it finished and how long it took, coloured by the pattern that it matches.
import { crc32, deflateSync } from 'node:zlib';
import { runKey, type CiRun } from '../../fleet/run.ts';
import type { SearchResult } from '../../fleet/search/search.ts';
import { minutes, type Time } from '../../model/time.ts';

export interface Dot {
  run: CiRun;
  /** From 0 to 1, rightwards and upwards. */
  x: number;
  y: number;
}

export interface Scatter {
  since: Time;
  until: Time;
  longest: number;
  /** In order of drawing, so matches lie on top. */
  series: { label: string; colour: string; dots: Dot[] }[];
}

const MATCH_COLOURS = ['#d55e00', '#0072b2', '#cc79a7', '#e69f00', '#56b4e9', '#7a3fb5'];

export function scatterOf(runs: CiRun[], { jobs, unlisted, selection }: SearchResult, patterns: string[]): Scatter {
  const { since, until } = selection;
  const matched = new Map([
    ...jobs.flatMap(({ matches }) => matches.map((run) => [runKey(run), run.excerpts[0]?.pattern] as const)),
    ...unlisted.map((run) => [runKey(run), run.pattern] as const),
  ]);
  const longest = runs.reduce((most, run) => Math.max(most, run.finished - run.started), minutes(1));
  const dots = (test: (run: CiRun, pattern?: string) => boolean): Dot[] =>
    runs
      .filter((run) => test(run, matched.get(runKey(run))))
      .map((run) => ({ run, x: (run.finished - since) / (until - since), y: (run.finished - run.started) / longest }));
  const series = [
    { label: 'passed, no match', colour: '#a7d7c5', dots: dots((run, pattern) => !pattern && run.state === 'success') },
    {
      label: 'did not pass, no match',
      colour: '#8b929c',
      dots: dots((run, pattern) => !pattern && run.state !== 'success'),
    },
    ...patterns.map((label, index) => ({
      label,
      colour: MATCH_COLOURS[index % MATCH_COLOURS.length]!,
      dots: dots((_, pattern) => pattern === label),
    })),
  ];
  return { since, until, longest, series };
}

const [WIDTH, HEIGHT, MARGIN, DOT] = [640, 360, 8, 4];
const SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex');

/** The dots alone, as on search.ci, for chat messages that embed it. */
export function scatterPng({ series }: Scatter): Buffer {
  // A byte per pixel, into the palette; each row begins with its filter, 0.
  const pixels = Buffer.alloc((WIDTH + 1) * HEIGHT);
  series.forEach(({ dots }, index) => {
    for (const { x, y } of dots) {
      const left = 1 + MARGIN + Math.round(x * (WIDTH - 2 * MARGIN - DOT));
      const top = MARGIN + Math.round((1 - y) * (HEIGHT - 2 * MARGIN - DOT));
      for (let row = top; row < top + DOT; row++)
        pixels.fill(index + 1, row * (WIDTH + 1) + left, row * (WIDTH + 1) + left + DOT);
    }
  });
  const palette = Buffer.from(`ffffff${series.map(({ colour }) => colour.slice(1)).join('')}`, 'hex');
  const header = Buffer.concat([uint32(WIDTH), uint32(HEIGHT), Buffer.of(8, 3, 0, 0, 0)]);
  return Buffer.concat([
    SIGNATURE,
    chunk('IHDR', header),
    chunk('PLTE', palette),
    chunk('IDAT', deflateSync(pixels)),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

function chunk(type: string, data: Buffer): Buffer {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([uint32(data.length), body, uint32(crc32(body))]);
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
