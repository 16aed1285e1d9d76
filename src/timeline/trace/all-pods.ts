// How long each step took over all pods, and which pods were slowest.
import { readCluster, type AnalyzeOptions } from '../../engine/analyze.ts';
import { distinct, maxBy, percentile, sumBy } from '../../model/collections.ts';
import type { Entity } from '../../model/entity.ts';
import { resultOf, unknownName, type ResultHeader } from '../result.ts';
import { podDrafts } from './pod.ts';
import { factsOf, knownPods } from './pod-facts.ts';
import { stepsOf, type TraceStep } from './steps.ts';

const STEP_NAMES = [
  'scheduled',
  'CNI ADD',
  'annotation',
  'logical port',
  'port claimed',
  'ovn-installed',
  'network ready',
  'pulled',
  'started',
  'ready',
];

export interface StepStatistics {
  name: string;
  /** The pods whose delay at this step is known. */
  pods: number;
  late: number;
  p50Seconds: number;
  p90Seconds: number;
  p99Seconds: number;
  maxSeconds: number;
}

export interface PodStatistics extends ResultHeader {
  pods: number;
  steps: StepStatistics[];
  /** `seconds` runs from the first step to the last one of the start-up that has a delay. */
  slowest: { pod: Entity; node: string | null; seconds: number; slowestStep: TraceStep }[];
  /** Pods that have not got past a step. */
  stuck: { pod: Entity; node: string | null; step: TraceStep }[];
}

export interface AllPodsOptions extends AnalyzeOptions {
  /** How many of the slowest pods to list; 10 if left out. */
  top?: number;
}

export async function traceAllPods(inputs: readonly string[], options: AllPodsOptions = {}): Promise<PodStatistics> {
  const cluster = await readCluster(inputs, options);
  const { namespace, top = 10 } = options;
  const wantedNode = options.node && cluster.nodeNamed(options.node);
  const known = knownPods(cluster).map((pod) => ({ pod, facts: factsOf(pod, cluster) }));
  const namespaces = distinct(known.map(({ pod }) => pod.namespace));
  if (namespace && !namespaces.includes(namespace)) throw unknownName('pod in the namespace', namespace, namespaces);
  const nodes = distinct(known.map(({ facts }) => facts.node));
  if (wantedNode && !nodes.includes(wantedNode)) throw unknownName('pod on the node', wantedNode, nodes);
  const traces = known
    .filter(
      ({ pod, facts }) => (!namespace || pod.namespace === namespace) && (!wantedNode || facts.node === wantedNode),
    )
    .map(({ pod, facts }) => ({ pod, node: facts.node ?? null, steps: stepsOf(podDrafts(facts, cluster)) }));
  const measured = traces.flatMap(({ steps }) => steps.filter(isMeasured));
  const slowest = traces.flatMap(({ pod, node, steps }) => {
    const slowestStep = maxBy(steps.filter(isMeasured), ({ delaySeconds }) => delaySeconds ?? 0);
    return slowestStep ? [{ pod, node, seconds: startUpSeconds(steps), slowestStep }] : [];
  });
  return {
    ...resultOf(inputs, cluster),
    pods: traces.length,
    steps: STEP_NAMES.flatMap((name) => statisticsOf(name, measured)),
    slowest: slowest.sort((a, b) => b.seconds - a.seconds).slice(0, top),
    stuck: traces.flatMap(({ pod, node, steps }) =>
      steps.filter(({ state }) => state === 'missing').map((step) => ({ pod, node, step })),
    ),
  };
}

function isMeasured({ name, state, delaySeconds }: TraceStep): boolean {
  return state === 'reached' && delaySeconds !== null && STEP_NAMES.includes(name);
}

/**
 * Adds up the delays that led to the last measured step. Last time minus first time would also count the hours before a
 * restart.
 */
function startUpSeconds(steps: readonly TraceStep[]): number {
  const measured = steps.filter(isMeasured);
  const chain: TraceStep[] = [];
  for (let step = measured.at(-1); step; step = measured.find(({ name }) => name === chain.at(-1)?.after)) {
    chain.push(step);
  }
  return Math.round(sumBy(chain, ({ delaySeconds }) => delaySeconds ?? 0) * 1000) / 1000;
}

function statisticsOf(name: string, measured: readonly TraceStep[]): StepStatistics[] {
  const own = measured.filter((step) => step.name === name);
  if (own.length === 0) return [];
  const delays = own.map(({ delaySeconds }) => delaySeconds ?? 0);
  const at = (percent: number): number => percentile(delays, percent) ?? 0;
  const late = own.filter((step) => step.late).length;
  return [
    { name, pods: own.length, late, p50Seconds: at(50), p90Seconds: at(90), p99Seconds: at(99), maxSeconds: at(100) },
  ];
}
