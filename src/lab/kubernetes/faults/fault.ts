import { isService, type Shape, type Workload } from '../application/shape.ts';
import type { LooseFields, Ref } from '../cluster/api.ts';
import type { FaultStage, HarmCheck } from './stage.ts';

export interface Injected {
  /** What was done, for a person who reads a miss. */
  description: string;
  harm: HarmCheck;
  /** The thing to change, if that is not the victim. Null where no object stands for it. */
  object?: Ref | null;
}

export interface Fault {
  /** The defect type that the analyser should name. The scenario is `k8s-TYPE`, unless it has a `name`. */
  type: string;
  name?: string;
  summary: string;
  suits: (workload: Workload, shape: Shape) => boolean;
  /** It would hide a second fault, or hurt its victim too. */
  alone?: true;
  /** Only metrics show it, so its step has load and a Prometheus. */
  monitored?: true;
  inject(stage: FaultStage, victim: Workload): Promise<Injected>;
}

export function fault(
  type: string,
  summary: string,
  inject: Fault['inject'],
  more: Partial<Pick<Fault, 'suits' | 'alone' | 'name' | 'monitored'>> = {},
): Fault {
  return { type, summary, inject, suits: isService, ...more };
}

export const scenarioName = ({ type, name = type }: Fault): string => `k8s-${name}`;

export type PodChange = (pod: LooseFields, container: LooseFields, stage: FaultStage, victim: Workload) => unknown;

/** A fault that is one edit of the victim's pod template, drawn from `ways`. `why` is what the cluster then says. */
export function podFault(
  type: string,
  summary: string,
  harm: 'blocked' | 'restarting' | 'logging',
  why: RegExp,
  ways: Record<string, PodChange>,
  more?: Parameters<typeof fault>[3],
): Fault {
  const inject: Fault['inject'] = async (stage, victim) => {
    const [description, change] = stage.choose(ways);
    await stage.editPod(victim, (pod, container) => change(pod, container, stage, victim));
    return { description, harm: stage.watch[harm](victim, why) };
  };
  return fault(type, summary, inject, more);
}

export function variableOf(container: LooseFields, name: string): LooseFields {
  return (container.env as LooseFields[]).find((each) => each.name === name) as LooseFields;
}
