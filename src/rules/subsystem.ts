import { parseDuration } from '../formats/time.ts';
import { groupBy, type NonEmpty } from '../model/collections.ts';
import type { Candidate, Diagnosis, Draft, Subsystem } from '../model/diagnosis.ts';
import type { Observation } from '../model/observation.ts';
import { defineSignal, type Groups } from '../model/signal.ts';
import { shellWord, shorten } from '../model/words.ts';
import type { CheckedRule } from './read.ts';

/** A user's rules, as the engine takes any other knowledge. */
export function subsystemOf(rules: readonly CheckedRule[]): Subsystem {
  const noise = rules.filter(({ role }) => role === 'benign');
  const edges = rules.flatMap(({ id: cause, explains }) =>
    explains.map(({ id: effect, scope, within = '' }) => ({ cause, effect, scope, lagMs: parseDuration(within) })),
  );
  return { diagnoses: rules.map(diagnosisOf), edges, harmless: (finding) => knownNoise(finding, noise) };
}

function diagnosisOf(rule: CheckedRule): Diagnosis {
  const { id, message, compiled, component, explanation = '', fix = '' } = rule;
  const signal = defineSignal({
    id: `rule:${id}`,
    from: [],
    anchors: [message],
    patterns: compiled && [compiled],
    exact: compiled !== undefined,
    samples: rule.samples.map((line) => ({ line })),
  });
  return {
    id,
    summary: rule.title ?? message,
    component,
    fix,
    details: explanation,
    signals: [signal],
    canBeRoot: rule.role === 'cause',
    // So that it explains the crash loop or unreadiness of the pod that logs it.
    breaks: [
      { capability: 'starts', kind: 'Pod', of: ({ entities }) => entities.filter(({ kind }) => kind === 'Pod') },
    ],
    find(cluster) {
      const groups = groupBy(cluster.observations(signal), ({ node, fields, status }) =>
        JSON.stringify([node, fields, status === 'recovered']),
      );
      return [...groups.values()].map((matches) => describe(rule, matches));
    },
  };
}

function describe(rule: CheckedRule, matches: NonEmpty<Observation<Groups>>): Draft {
  const [{ fields, node, pod, first }] = matches;
  const values: Groups = { node, pod: pod?.name, namespace: pod?.namespace, ...fields };
  const filled = (template: string, quote = (value: string): string => value): string =>
    template.replace(/\{(\w+)\}/g, (whole, name: string) =>
      Object.hasOwn(values, name) ? quote(values[name] ?? name.toUpperCase()) : whole,
    );
  const title = rule.title ? filled(rule.title) : shorten(first.matched, 100);
  return {
    title,
    explanation: rule.explanation
      ? filled(rule.explanation)
      : `The rule ${rule.id} matched: ${shorten(first.message, 200)}`,
    confidence: rule.confidence,
    basis: matches,
    knownBugs: rule.bug ? [{ title, url: rule.bug }] : undefined,
    next: rule.next.map(({ command, why }) => ({ command: filled(command, shellWord), why: filled(why) })),
  };
}

/** A benign rule sets aside any finding, its own too, that rests only on lines which it matches. */
function knownNoise({ basis }: Candidate, noise: readonly CheckedRule[]): Draft['harmless'] {
  const rule = noise.find(
    ({ message, compiled }) =>
      basis.length > 0 &&
      basis.every(
        ({ first }) =>
          first.message.toLowerCase().includes(message.toLowerCase()) && (!compiled || compiled.exec(first.message)),
      ),
  );
  return rule && { why: `The rule ${rule.id} says that it is harmless.` };
}
