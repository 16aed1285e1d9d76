// Reduces series to tracks: one measure of one thing over time.
import { RECIPES, type Recipe } from '../../../formats/metrics/families.ts';
import { amountIn, amountOf } from '../../../kube/requests.ts';
import { podSpecOf, type Part } from '../../../kube/workload.ts';
import type { Cluster, SourcedSeries } from '../../../model/cluster.ts';
import { groupBy, maxBy, percentile, remembered, sumBy, type NonEmpty } from '../../../model/collections.ts';
import { entityKey, type Entity } from '../../../model/entity.ts';
import type { Evidence } from '../../../model/evidence.ts';
import { MEASURES, UNDATED, type Measure, type Unit } from '../../../model/metrics.ts';
import type { Time } from '../../../model/time.ts';
import { readTitle, subjectByLabels, type SeriesSubject } from './subjects.ts';

export interface Point {
  time: Time;
  value: number;
}

export interface Track extends SeriesSubject {
  measure: Measure;
  /** Undefined where a dashboard does not say, so that only ratios mean anything. */
  unit?: Unit;
  /** Never empty. A single one may be UNDATED; made of counters, it then covers the whole life of the process. */
  points: Point[];
  /** Whether it reaches the end of its file. */
  isCurrent: boolean;
  chosen: boolean;
  cite(time: Time): Evidence;
}

/** How finely series are kept apart: added up for a whole workload, for its pods on each node, or for each container. */
export type Grain = 'whole' | 'node' | 'container';

interface Placed {
  series: SourcedSeries;
  subject: SeriesSubject;
}

const MOST_POINTS = 120;
const WITHOUT_SUBJECT = /^(?:etcd|api)-/;

export function tracksOf(measure: Measure, cluster: Cluster, grain: Grain = 'whole'): Track[] {
  return remembered(cluster.derive(tracksByKind), `${measure} ${grain}`, () => {
    const recipes = RECIPES.filter((recipe) => recipe.measure === measure);
    const made = recipes.flatMap((recipe) => follow(recipe, grain, cluster));
    return [...made, ...titledTracks(measure, grain, cluster)].filter(({ points }) => points.length > 0);
  });
}

function tracksByKind(): Map<string, Track[]> {
  return new Map();
}

function placedByName(cluster: Cluster): Map<string | undefined, Placed[]> {
  const byCallers = new Set(RECIPES.flatMap(({ byCaller, of }) => (byCaller ? [of] : [])));
  const placed = cluster.series
    .filter(({ name }) => name)
    .map((series) => ({ series, subject: subjectByLabels(series, byCallers.has(series.name!), cluster) }));
  return groupBy(placed, ({ series }) => series.name);
}

function placedByTitle(cluster: Cluster): (Placed & { subject: ReturnType<typeof readTitle> })[] {
  return cluster.series.filter(({ name }) => !name).map((series) => ({ series, subject: readTitle(series, cluster) }));
}

/** Those whose thing or measure could not be told. */
export function unplacedSeries(cluster: Cluster): SourcedSeries[] {
  const named = [...cluster.derive(placedByName).values()]
    .flat()
    .filter(({ series, subject }) => !subject.of && !/^(?:etcd|apiserver)_/.test(series.name!));
  const titled = cluster
    .derive(placedByTitle)
    .filter(({ subject: { of, measure } }) => !measure || !(of || WITHOUT_SUBJECT.test(measure)));
  return [...named, ...titled].map(({ series }) => series);
}

function groupsOf<T extends Placed>(placed: readonly T[], measure: Measure, grain: Grain): NonEmpty<T>[] {
  const keyOf = ({ subject: { of, caller, node, pod, container, part } }: Placed): string =>
    [
      of && entityKey(of),
      caller && entityKey(caller),
      part,
      grain !== 'whole' && node,
      grain === 'container' && `${pod?.name} ${container}`,
    ].join('|');
  return [
    ...groupBy(
      placed.filter(({ subject }) => subject.of ?? WITHOUT_SUBJECT.test(measure)),
      keyOf,
    ).values(),
  ];
}

function trackOf(group: NonEmpty<Placed>, measure: Measure, points: Point[], grain: Grain, cluster: Cluster): Track {
  const [{ subject, series }] = group;
  const end = cluster.derive(endsOfFiles).get(fileOf(series))!;
  const step = points.length > 1 ? (points.at(-1)!.time - points[0]!.time) / (points.length - 1) : 0;
  return {
    ...subject,
    ...(grain !== 'container' && { pod: undefined, container: undefined }),
    ...(grain === 'whole' && subject.of?.kind !== 'Node' && { node: undefined }),
    measure,
    unit: MEASURES[measure].unit,
    points,
    isCurrent: end - (points.at(-1)?.time ?? 0) <= 4 * step,
    chosen: series.source.chosen,
    cite(time) {
      const nearest = group.map((each) => ({ series: each.series, index: nearestIndex(each.series.times, time) }));
      // Of those that have a sample there, the one that moved most.
      const found = maxBy(nearest, ({ series: { times, values }, index }) =>
        Math.abs(times[index]! - time) > step
          ? -Math.abs(times[index]! - time)
          : values[index]! - (values[index - 1] ?? values[index]!),
      )!;
      return found.series.cite(found.index);
    },
  };
}

function nearestIndex(times: readonly Time[], time: Time): number {
  return maxBy([...times.keys()], (index) => -Math.abs(times[index]! - time))!;
}

function fileOf({ source }: SourcedSeries): string {
  return `${source.input}/${source.file}`;
}

function endsOfFiles(cluster: Cluster): Map<string, Time> {
  const files = [...groupBy(cluster.series, fileOf)];
  return new Map(files.map(([file, all]) => [file, maxBy(all, ({ times }) => times.at(-1)!).times.at(-1)!]));
}

function follow(recipe: Recipe, grain: Grain, cluster: Cluster): Track[] {
  const byName = cluster.derive(placedByName);
  const placed = [...new Set([recipe.of, recipe.per])].flatMap((name) => byName.get(name) ?? []);
  return groupsOf(placed, recipe.measure, grain).flatMap((group) => {
    const all = group.map(({ series }) => series);
    const grid = gridOf(all);
    const counted = group.filter(({ series }) => series.name === recipe.of && (recipe.only?.(series.labels) ?? true));
    const totals = (some: readonly SourcedSeries[]): Map<Time, number> => totalsOf(some, grid, recipe.gauge === true);
    const of = counted.map(({ series }) => series);
    let values: [Time, number][];
    if (recipe.quantile) values = quantiles(of, recipe.quantile, totals);
    else if (recipe.per) {
      const over = totals(of);
      const under = totals(all.filter(({ name }) => name === recipe.per));
      values =
        of.length > 0 || recipe.only ? [...under].map(([time, amount]) => [time, (over.get(time) ?? 0) / amount]) : [];
    } else
      values = [...totals(of)].map(([time, amount]) => [time, recipe.gauge ? amount : (1000 * amount) / grid.step]);
    const points = values
      .filter(([, value]) => Number.isFinite(value))
      .map(([time, value]) => ({ time, value: recipe.complement ? 1 - value : value * (recipe.scale ?? 1) }))
      .sort((a, b) => a.time - b.time);
    return [
      trackOf(counted.length > 0 ? (counted as NonEmpty<Placed>) : group, recipe.measure, points, grain, cluster),
    ];
  });
}

/** Targets are scraped at different moments, so samples are added up in cells of one step, counted back from the end. */
interface Grid {
  end: Time;
  /** 0 where no series has two samples. */
  step: number;
}

function gridOf(all: readonly SourcedSeries[]): Grid {
  const end = maxBy(all, ({ times }) => times.at(-1)!)!.times.at(-1)!;
  const long = all.filter(({ times }) => times.length > 1);
  const gaps = long.map(({ times }) => (times.at(-1)! - times[0]!) / (times.length - 1));
  const span = end - (maxBy(long, ({ times }) => -times[0]!)?.times[0] ?? end);
  return { end, step: Math.round(Math.max(percentile(gaps, 50) ?? 0, span / MOST_POINTS)) };
}

/** For gauges the sum of their levels; for counters that of their increases, or with one sample each, of their values. */
function totalsOf(all: readonly SourcedSeries[], { end, step }: Grid, isGauge: boolean): Map<Time, number> {
  if (step === 0) return new Map(all.length > 0 ? [[end, sumBy(all, ({ values }) => values[0]!)]] : []);
  const totals = new Map<Time, number>();
  const cellOf = (time: Time | undefined): Time => end - Math.floor((end - (time ?? -Infinity)) / step + 0.1) * step;
  for (const { times, values } of all) {
    for (let index = isGauge ? 0 : 1; index < times.length; index++) {
      const cell = cellOf(times[index]);
      if (times[index - 1] === UNDATED || (isGauge && cell === cellOf(times[index + 1]))) continue;
      totals.set(cell, (totals.get(cell) ?? 0) + values[index]! - (isGauge ? 0 : values[index - 1]!));
    }
  }
  return totals;
}

/** As PromQL's histogram_quantile: linear within a bucket, and the last bound for what lies beyond it. */
function quantiles(
  buckets: readonly SourcedSeries[],
  quantile: number,
  totals: (some: SourcedSeries[]) => Map<Time, number>,
): [Time, number][] {
  const byBound = [...groupBy(buckets, ({ labels }) => Number(labels.le?.replace('Inf', 'Infinity')))]
    .map(([bound, some]) => ({ bound, counts: totals(some) }))
    .sort((a, b) => a.bound - b.bound);
  const top = byBound.at(-1);
  if (top?.bound !== Infinity) return [];
  return [...top.counts].map(([time, count]) => {
    const index = byBound.findIndex(({ counts }) => (counts.get(time) ?? 0) >= quantile * count);
    const [lower, upper] = [byBound[index - 1], byBound[index]!];
    const [from, below] = [lower?.bound ?? 0, lower?.counts.get(time) ?? 0];
    const share = (quantile * count - below) / (upper.counts.get(time)! - below);
    return [time, count > 0 && upper === top ? from : from + (upper.bound - from) * share];
  });
}

function titledTracks(measure: Measure, grain: Grain, cluster: Cluster): Track[] {
  const titled = cluster.derive(placedByTitle);
  const having = (wanted: string) => titled.filter(({ subject }) => subject.measure === wanted);
  const own = measure === 'errors' ? [...having(measure), ...having('successes')] : having(measure);
  const placed = own.length === 0 && measure === 'latency' ? having('median-latency') : own;
  const { unit } = MEASURES[measure];
  const unstated = placed.filter(({ series }) => !series.hasUnit).map(({ series }) => series.values);
  const scale = guessedScale(unit, unstated);
  return groupsOf(placed, measure, grain).map((group) => {
    // Of several percentiles the first is enough. The pods of a workload are averaged.
    const members = [...groupBy(group, ({ subject }) => `${subject.pod?.name} ${subject.container}`).values()].map(
      ([first]) => first,
    );
    const all = members.map(({ series, subject }) => {
      const factor = series.hasUnit
        ? 1
        : (guessedScale(unit, subject.measure === 'successes' ? [series.values] : []) ?? scale ?? 1);
      return {
        ...series,
        values: series.values.map((value) => (subject.measure === 'successes' ? 1 - value * factor : value * factor)),
      };
    });
    const grid = gridOf(all);
    const counts = totalsOf(
      all.map((series) => ({ ...series, values: series.values.map(() => 1) })),
      grid,
      true,
    );
    const points = [...totalsOf(all, grid, true)].map(([time, total]) => ({ time, value: total / counts.get(time)! }));
    const track = trackOf(
      members as NonEmpty<Placed>,
      measure,
      points.sort((a, b) => a.time - b.time),
      grain,
      cluster,
    );
    const isPercentOfSomething = unit !== 'share' && /%|percent|util/i.test(group[0].series.title ?? '');
    return (group[0].series.hasUnit || scale) && !isPercentOfSomething ? track : { ...track, unit: undefined };
  });
}

/**
 * Guesses the unit of columns that state none. A usual latency of 1 or more is in milliseconds, and a share above 1 is
 * a percentage.
 */
function guessedScale(unit: Unit, columns: readonly number[][]): number | undefined {
  if (columns.length === 0) return undefined;
  if (unit === 'share') return columns.some((values) => values.some((value) => value > 1)) ? 0.01 : 1;
  const usual = percentile(columns.map((values) => percentile(values, 25)!).filter(Boolean), 50) ?? 0;
  if (unit === 'seconds') return usual >= 1 ? 0.001 : 1;
  return undefined;
}

export const NEAR_LIMIT = 0.9;

export function tracksAbout(subject: Entity, measure: Measure, cluster: Cluster, grain: Grain = 'whole'): Track[] {
  const index = remembered(cluster.derive(tracksBySubject), `${measure} ${grain}`, () =>
    groupBy(tracksOf(measure, cluster, grain), ({ of }) => of && entityKey(of)),
  );
  return index.get(entityKey(subject)) ?? [];
}

function tracksBySubject(): Map<string, Map<string | undefined, Track[]>> {
  return new Map();
}

/** The limit of the track's container, or the sum for its pod if each container has one. */
export function limitOf(
  { of, pod, container }: Track,
  resource: string,
  cluster: Cluster,
): { amount: number; at: Part } | undefined {
  const holder = [pod, of]
    .map((each) => each && cluster.get(each))
    .find((each) => each && podSpecOf(each).at('containers', 0, 'resources'));
  const containers = holder
    ? podSpecOf(holder)
        .parts('containers')
        .filter((each) => !container || each.string('name') === container)
    : [];
  const limits = containers.map((each) => amountIn(each, 'limits', resource));
  if (!limits[0] || limits.includes(undefined)) return undefined;
  return { amount: sumBy(limits, (each) => amountOf(each!.at()) ?? 0), at: limits[0] };
}
