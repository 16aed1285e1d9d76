import { Addresses } from '../../graph/addresses.ts';
import { ObjectGraph } from '../../graph/graph.ts';
import type { Audit } from '../../model/audit.ts';
import type { CiLog, Cluster, SourcedSeries, TestResult } from '../../model/cluster.ts';
import { append, compareText, groupBy, type NonEmpty } from '../../model/collections.ts';
import { entity, sameEntity, type Entity } from '../../model/entity.ts';
import { messageOf } from '../../model/errors.ts';
import type { Evidence, Problem } from '../../model/evidence.ts';
import type { Activity, ActivityKind } from '../../model/interval.ts';
import type { Episode, Log, Observation, PastedLine, Source } from '../../model/observation.ts';
import type { ClusterEvent, Resource } from '../../model/resource.ts';
import { errorLine, type Fields, type Signal } from '../../model/signal.ts';
import { byStart, clockOf, elapsed, type Time } from '../../model/time.ts';
import type { Knowledge } from '../knowledge.ts';
import type { Harvest, ScannedLog } from '../scan/harvest.ts';
import { errorEpisodes, waitingEpisodes } from '../scan/log-line.ts';
import { matcherFor } from '../scan/matcher.ts';
import { dateSurvey } from './ages.ts';
import { Calendar } from './calendar.ts';
import { isEvent, readEvents } from './events.ts';
import { placeEpisodes, type FoundEpisode } from './observations.ts';
import { matchReports } from './reported.ts';
import { ResourceStore } from './store.ts';
import { nameWriters } from './writers.ts';

export class JoinedCluster implements Cluster {
  readonly gatheredAt: Time | undefined;
  readonly now: Time | undefined;
  readonly layouts: ReadonlySet<string>;
  readonly showsOnlyKubectl: boolean;
  readonly logs: Log[];
  readonly pastes: PastedLine[][];
  readonly tests: TestResult[];
  readonly ciLogs: CiLog[];
  readonly series: SourcedSeries[];
  readonly graph: ObjectGraph;
  readonly remarks: PastedLine[];
  readonly recognised: boolean;
  readonly chosen: boolean;
  readonly problems: Problem[];
  private readonly store: ResourceStore;
  private readonly addresses: Addresses;
  private readonly calendar: Calendar;
  private readonly allEvents: ClusterEvent[];
  private readonly eventsByName: Map<string, ClusterEvent[]>;
  private readonly episodesBySignal = new Map<string, NonEmpty<FoundEpisode>>();
  private readonly observationsBySignal = new Map<string, Observation[]>();
  private readonly derived = new Map<unknown, unknown>();

  constructor(
    readonly harvest: Harvest,
    readonly knowledge: Knowledge,
  ) {
    const moment = dateSurvey(harvest);
    this.store = new ResourceStore(harvest.values.filter((value) => !isEvent(value)));
    this.graph = new ObjectGraph(this.store);
    this.addresses = new Addresses(this.store);
    nameWriters(harvest, this.store, this.graph);
    const events = readEvents(harvest.values.filter(isEvent));
    this.allEvents = events;
    this.eventsByName = groupBy(events, ({ about }) => about.name);
    this.calendar = new Calendar(harvest, this.store, events, moment);
    this.gatheredAt = this.calendar.gatheredAt;
    this.now = this.calendar.now;
    this.layouts = harvest.layouts;
    this.series = harvest.series.toSorted((a, b) => bySource(a.source, b.source));
    this.showsOnlyKubectl = harvest.pastedKubectl && !harvest.pastedOpenShift;
    this.problems = [...harvest.problems, ...knowledge.subsystems.flatMap((each) => each.unread?.(this) ?? [])];

    const reported = matchReports(this.store.everything, events, matcherFor(knowledge.signals));
    for (const episode of [...harvest.episodes, ...reported])
      append(this.episodesBySignal, episode.signal, { episode, log: undefined });
    this.addFromLogs((log) => log.episodes);
    this.logs = harvest.logs.map((log) => this.placeLog(log)).sort((a, b) => bySource(a.source, b.source));
    this.tests = harvest.tests
      .map((test) => ({ ...test, output: this.settleLines(test.output) }))
      .sort((a, b) => bySource(a.source, b.source));
    this.ciLogs = harvest.ciLogs.toSorted((a, b) => bySource(a.source, b.source));
    this.pastes = harvest.pastes
      .map((lines) => this.settleLines(lines))
      .sort((a, b) => bySource(a[0]!.source, b[0]!.source));
    this.remarks = harvest.remarks.toSorted((a, b) => bySource(a.source, b.source));
    this.chosen = [...harvest.logs, ...harvest.values, ...this.tests].every(({ source }) => source.chosen);
    this.recognised =
      harvest.sawClusterLog ||
      this.tests.length + events.length + this.series.length > 0 ||
      this.store.everything.some(({ kind }) => kind !== 'Unknown' && kind !== 'GatherTimestamp') ||
      this.logs.some(({ source }) => !source.loose || source.pod);
  }

  age(time: Time | undefined): number | undefined {
    return time !== undefined && clockOf(time) === 'relative' ? -time : elapsed(time, this.now);
  }

  observations<F extends Fields>(signal: Signal<F>): Observation<F>[] {
    let observations = this.observationsBySignal.get(signal.id);
    if (!observations) {
      if (!this.knowledge.signals.has(signal.id)) throw new Error(`nothing declares the signal ${signal.id}`);
      if (signal.id === errorLine.id) this.addFromLogs((log) => errorEpisodes(log.errors ?? [], log.source));
      if (signal.onDemand) this.derive(this.matchWaitingLines);
      observations = placeEpisodes(this.episodesBySignal.get(signal.id) ?? [], this, this.calendar);
      this.observationsBySignal.set(signal.id, observations);
    }
    return observations as Observation<F>[];
  }

  all(kind: string): Resource[] {
    return this.store.all(kind);
  }

  get audit(): Audit {
    return this.harvest.audit;
  }

  get everything(): Resource[] {
    return this.store.everything;
  }

  get(target: Entity): Resource | undefined {
    return this.store.get(target);
  }

  hasList(plural: string, namespace?: string): boolean {
    return this.listing(plural, namespace) !== undefined;
  }

  listing(plural: string, namespace?: string): Evidence | undefined {
    return this.harvest.lists.get(plural, namespace);
  }

  events(about?: Entity): ClusterEvent[] {
    if (!about) return this.allEvents;
    return (this.eventsByName.get(about.name) ?? []).filter((event) => sameEntity(event.about, about));
  }

  nodeNamed(host: string): string {
    return this.graph.runsOn.nodeNamed(host);
  }

  nodeOf(target: Entity): string | undefined {
    return this.graph.runsOn.nodeOf(target);
  }

  podsOn(node: string): Resource[] {
    return this.graph.runsOn.podsOn(node);
  }

  workloadOf(target: Entity): Entity {
    return this.graph.owns.workloadOf(target);
  }

  podsOf(target: Entity): Resource[] {
    return this.graph.podsOf(target);
  }

  resolve(host: string): Entity | undefined {
    return this.addresses.resolve(host);
  }

  activities(...kinds: ActivityKind[]): Activity[] {
    const finders = this.knowledge.subsystems.flatMap((subsystem) => subsystem.activities ?? []);
    const found = finders.flatMap((find) => this.deriveOrReport(find));
    return found.filter(({ kind }) => kinds.length === 0 || kinds.includes(kind)).sort(byStart);
  }

  isAccountedFor(observation: Observation): boolean {
    return this.knowledge.subsystems.some((subsystem) => subsystem.accountsFor?.(observation, this));
  }

  derive<T>(compute: (cluster: JoinedCluster) => T): T {
    if (!this.derived.has(compute)) this.derived.set(compute, compute(this));
    return this.derived.get(compute) as T;
  }

  /** Runs a piece of knowledge. If it throws, that is a problem to report, and the others still run. */
  attempt<T>(name: string, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      this.problems.push({
        file: '',
        reason: `${name} failed, and what it would have found is missing: ${messageOf(error)}`,
      });
      return undefined;
    }
  }

  deriveOrReport<T>(find: (cluster: Cluster) => T[]): T[] {
    if (!this.derived.has(find)) {
      // One activity's finder may ask for the others; while it runs, its own count as none.
      this.derived.set(find, []);
      this.derived.set(find, this.attempt(find.name, () => find(this)) ?? []);
    }
    return this.derived.get(find) as T[];
  }

  private addFromLogs(episodesOf: (log: ScannedLog) => Episode[]): void {
    for (const log of this.harvest.logs) {
      for (const episode of episodesOf(log)) append(this.episodesBySignal, episode.signal, { episode, log });
    }
  }

  private readonly matchWaitingLines = (): void =>
    this.addFromLogs((log) => waitingEpisodes(log.waiting ?? [], log.source, matcherFor(this.knowledge.signals)));

  private settleLines(lines: PastedLine[]): PastedLine[] {
    return lines.map((line) => ({ ...line, time: this.calendar.settle(line.time, line.source) }));
  }

  private placeLog(log: ScannedLog): Log {
    const { source } = log;
    const podNode = source.pod ? this.nodeOf(entity('Pod', source.pod, source.namespace)) : undefined;
    return {
      source,
      node: podNode ?? (source.node && this.nodeNamed(source.node)),
      lines: log.lines,
      lastLine: log.lastLine,
      start: this.calendar.settle(log.start, source),
      end: this.calendar.settle(log.end, source),
      tail: () => log.tail(),
    };
  }
}

function bySource(a: Source, b: Source): number {
  return a.input - b.input || compareText(a.file, b.file);
}
