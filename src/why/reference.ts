import { JoinedCluster } from '../engine/cluster/cluster.ts';
import type { Knowledge } from '../engine/knowledge.ts';
import { scanInputs } from '../engine/scan/scan.ts';
import { compareText, distinct } from '../model/collections.ts';
import type { Edge } from '../model/diagnosis.ts';
import type { Explanation, NamedLinks, ReferenceEntry } from '../model/explanation.ts';
import { listOf } from '../model/words.ts';
import { groundsOf } from './grounds.ts';

// These are not tied to particular objects or logs; their details say what they come from.
const WITHOUT_SOURCES = /^anomaly\/|^apiserver\/not-serving$|^certs\/expiring-soon$/;

export async function referenceEntries(all: readonly Explanation[], knowledge: Knowledge): Promise<ReferenceEntry[]> {
  const nothing = new JoinedCluster(await scanInputs([], knowledge, {}), knowledge);
  // A quoted edge only says which of two findings about one message leads.
  const edges = knowledge.subsystems
    .flatMap((subsystem) => subsystem.edges ?? [])
    .filter(({ scope }) => scope !== 'quoted');
  const named = (id: string, near: 'cause' | 'effect', far: 'cause' | 'effect'): NamedLinks => {
    const own = edges.filter((edge) => edge[near] === id && edge[far] !== id);
    const idsOf = (some: Edge[]): string[] => distinct(some.map((edge) => edge[far])).sort(compareText);
    const usual = idsOf(own.filter((edge) => !('when' in edge)));
    return { usual, conditional: idsOf(own).filter((other) => !usual.includes(other)) };
  };
  return all.map((each) => ({
    ...each,
    sources: WITHOUT_SOURCES.test(each.id) ? [] : sourcesOf(each.id, nothing),
    namedEffects: named(each.id, 'cause', 'effect'),
    namedCauses: named(each.id, 'effect', 'cause'),
  }));
}

/** What `why` would ask for, given an empty input, is what a diagnosis reads. */
function sourcesOf(id: string, nothing: JoinedCluster): string[] {
  const lacking = groundsOf(id, nothing).map(({ what }) => what.replace('the list of ', ''));
  const writers = lacking.flatMap((what) => /^the logs of (.+)/.exec(what)?.[1] ?? []);
  const objects = lacking.filter((what) => !what.startsWith('the logs of '));
  return writers.length > 0 ? [...objects, `the logs of ${listOf(writers)}`] : objects;
}
