import { SUBSYSTEMS } from '../knowledge/index.ts';
import type { Subsystem } from '../model/diagnosis.ts';
import { errorLine, type Signal } from '../model/signal.ts';

/** A user's rule file. Rules reach workers as text, since functions cannot be sent to them. */
export interface RuleSource {
  file: string;
  text: string;
}

export interface Knowledge {
  subsystems: readonly Subsystem[];
  signals: ReadonlyMap<string, Signal>;
  rules: readonly RuleSource[];
}

let builtIn: Knowledge | undefined;

export async function loadKnowledge(rules: readonly RuleSource[] = []): Promise<Knowledge> {
  if (rules.length === 0) return (builtIn ??= knowledgeOf(SUBSYSTEMS));
  // The validator and RE2 take longer to load than a small analysis does.
  const [{ readRules }, { subsystemOf }] = await Promise.all([
    import('../rules/read.ts'),
    import('../rules/subsystem.ts'),
  ]);
  const knownIds = SUBSYSTEMS.flatMap(({ diagnoses }) => diagnoses.map(({ id }) => id));
  return knowledgeOf([subsystemOf(readRules(rules, knownIds)), ...SUBSYSTEMS], rules);
}

export function knowledgeOf(subsystems: readonly Subsystem[], rules: readonly RuleSource[] = []): Knowledge {
  const signals = new Map<string, Signal>([[errorLine.id, errorLine]]);
  for (const subsystem of subsystems) {
    for (const signal of [...(subsystem.signals ?? []), ...subsystem.diagnoses.flatMap((each) => each.signals)]) {
      if ((signals.get(signal.id) ?? signal) !== signal) throw new Error(`two signals have the id ${signal.id}`);
      signals.set(signal.id, signal);
    }
  }
  return { subsystems, signals, rules };
}
