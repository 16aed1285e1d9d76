// Finds which findings can explain which: by the graph, by quotation, and by the edges inside a component.
import type { Cluster } from '../../model/cluster.ts';
import { groupBy } from '../../model/collections.ts';
import type { Edge, Judged, Subsystem } from '../../model/diagnosis.ts';
import type { Relation } from '../../model/graph.ts';
import { LAYERS, type Need, type Timing } from '../../model/needs.ts';
import { byStart, hours } from '../../model/time.ts';
import { areOnOtherNodes, Neighbours, nodesOf } from './places.ts';
import { Quotations } from './quotations.ts';
import { fitsTime, isChronicBeside } from './timing.ts';
import { Walker, type Reached } from './walk.ts';

export interface Link {
  cause: Judged;
  effect: Judged;
  path: readonly Relation[];
  /** Made by a guess, without times to compare, or without knowing whose lines they are. */
  loose: boolean;
  quoted?: boolean;
}

// These bound the work where thousands of findings meet in one place.
const MOST_TRIED = 100;
const MOST_CAUSES = 8;
// A test reports at its end what went wrong hours before.
const QUOTED_BY_TEST: Timing = { lagMs: hours(6) };

export function findLinks(findings: readonly Judged[], subsystems: readonly Subsystem[], cluster: Cluster): Link[] {
  const likeliestFirst = findings.toSorted((a, b) => unlikeliness(a) - unlikeliness(b));
  const quotations = new Quotations(likeliestFirst);
  const byId = groupBy(likeliestFirst, ({ id }) => id);
  const links = [
    ...linksByGraph(likeliestFirst, subsystems, cluster),
    ...findings.flatMap((effect) => linksByQuotation(effect, quotations, cluster)),
    ...subsystems
      .flatMap(({ edges = [] }) => edges)
      .flatMap((edge) =>
        linksByEdge(edge, byId.get(edge.cause) ?? [], byId.get(edge.effect) ?? [], quotations, cluster),
      ),
  ];
  // Where links form a loop, the first in this order is kept: firm before loose, a cause that gives a reason before
  // one that is a mere outcome such as a crash loop, and then the earlier cause.
  const isOutcome = ({ cause }: Link): number => Number(LAYERS.indexOf(cause.layer) <= LAYERS.indexOf('outcome'));
  return links.sort(
    (a, b) => Number(a.loose) - Number(b.loose) || isOutcome(a) - isOutcome(b) || byStart(a.cause, b.cause),
  );
}

function unlikeliness({ harmless, status }: Judged): number {
  return 2 * Number(harmless !== undefined) + Number(status === 'recovered');
}

function linksByGraph(findings: readonly Judged[], subsystems: readonly Subsystem[], cluster: Cluster): Link[] {
  const diagnoses = new Map(subsystems.flatMap((each) => each.diagnoses).map((each) => [each.id, each]));
  const needsOf = (finding: Judged, side: 'breaks' | 'lacks'): Need[] => [
    ...(finding[side] ?? []),
    ...(diagnoses.get(finding.id)?.[side] ?? []).flatMap((dependence) =>
      dependence.of(finding, cluster).map((of) => ({ ...dependence, of })),
    ),
  ];
  const walker = new Walker(cluster);
  for (const finding of findings) walker.add(finding, needsOf(finding, 'breaks'));
  return findings.flatMap((effect) => {
    const nodes = nodesOf(effect, cluster);
    const reached = needsOf(effect, 'lacks').flatMap((need) =>
      walker
        .reach(need.capability, need.of, nodes.length === 1 ? nodes[0] : undefined)
        // One crash loop explains another only through a Service, as a database's explains its client's.
        .filter(({ cause, path }) => cause.id !== effect.id || need.of.kind === 'Service' || path.some(isSelection))
        .filter(({ cause, close }) => !(close && isChronicBeside(cause, effect)))
        .filter(({ cause, assumed }) => !assumed || !areOnOtherNodes(cause, effect, cluster))
        .map((each) => ({ ...each, leadMs: longer(each.leadMs, need.leadMs), lagMs: longer(each.lagMs, need.lagMs) })),
    );
    return linksTo(effect, reached, cluster);
  });
}

function linksByQuotation(effect: Judged, quotations: Quotations, cluster: Cluster): Link[] {
  const timing = effect.layer === 'test' ? QUOTED_BY_TEST : {};
  const reached = quotations
    .quotedBy(effect)
    .filter((cause) => LAYERS.indexOf(cause.layer) > LAYERS.indexOf(effect.layer))
    .map((cause) => ({ ...timing, cause, path: [], assumed: false, guessed: false, close: true, quoted: true }));
  return linksTo(effect, reached, cluster);
}

function linksByEdge(
  edge: Edge,
  causes: readonly Judged[],
  effects: readonly Judged[],
  quotations: Quotations,
  cluster: Cluster,
): Link[] {
  if (causes.length === 0 || effects.length === 0) return [];
  const { scope, leadMs, lagMs } = edge;
  const neighbours = scope === 'quoted' ? undefined : new Neighbours(causes, scope, cluster);
  const close = scope === 'pod' || scope === 'quoted';
  return effects.flatMap((effect) => {
    const near =
      neighbours?.near(effect, MOST_TRIED) ?? quotations.quotedBy(effect).map((item) => ({ item, assumed: false }));
    const reached = near
      .filter(({ item }) => item.id === edge.cause && item !== effect && (edge.when?.(item, effect, cluster) ?? true))
      .map(({ item: cause, assumed }) => ({ cause, assumed, leadMs, lagMs, path: [], guessed: false, close }));
    return linksTo(effect, scope === 'quoted' ? reached.map((each) => ({ ...each, quoted: true })) : reached, cluster);
  });
}

function linksTo(effect: Judged, reached: readonly (Reached & { quoted?: boolean })[], cluster: Cluster): Link[] {
  const links = new Map<Judged, Link>();
  for (const each of reached) {
    const { cause, path, assumed, guessed, close, quoted } = each;
    if (cause === effect || links.get(cause)?.loose === false || (assumed && !cause.chosen && !effect.chosen)) continue;
    const inTime = fitsTime(cause, effect, each, close, cluster);
    if (inTime === 'no') continue;
    links.set(cause, { cause, effect, path, quoted, loose: !quoted && (assumed || guessed || inTime === 'unknown') });
  }
  return [...links.values()].sort((a, b) => unlikeliness(a.cause) - unlikeliness(b.cause)).slice(0, MOST_CAUSES);
}

function isSelection({ type }: Relation): boolean {
  return type === 'selects';
}

function longer(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || b === undefined ? (a ?? b) : Math.max(a, b);
}
