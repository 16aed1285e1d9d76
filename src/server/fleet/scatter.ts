// search.ci's chart: a dot per run, by when it finished and how long it took, coloured by the pattern that it matches.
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
