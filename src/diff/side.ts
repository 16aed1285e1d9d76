// One side of a comparison: a whole input, or what it holds of one node.
import { inScope } from '../engine/filter.ts';
import { distinct } from '../model/collections.ts';
import type { Judged } from '../model/diagnosis.ts';
import { entity } from '../model/entity.ts';
import { UsageError } from '../model/errors.ts';
import { stringAt } from '../model/json.ts';
import { listOf, nearest } from '../model/words.ts';
import type { FoundObject } from './objects.ts';
import type { AnalysedInput } from './reading.ts';
import type { TalliedKind } from './tally.ts';

export interface Side {
  /** Its index in citations. */
  input: number;
  reading: AnalysedInput;
  node?: string;
  lines: TalliedKind[];
  objects: FoundObject[];
  findings: Judged[];
}

export function sideOf(reading: AnalysedInput, input: number, wantedNode: string | undefined): Side {
  const lines = reading.logs.flatMap(({ kinds }) => [...kinds.values()]);
  const { cluster, objects, findings } = reading;
  if (wantedNode === undefined) return { input, reading, lines, objects, findings };
  const node = nodeMeant(
    wantedNode,
    distinct([...namesOfNodes(reading), ...lines.map((each) => nodeOf(each, reading))]),
  );
  return {
    input,
    reading,
    node,
    lines: lines.filter((each) => {
      const writtenOn = nodeOf(each, reading);
      return writtenOn === undefined ? each.log.file.split('/').includes(node) : writtenOn === node;
    }),
    objects: objects.filter(
      ({ located: { value } }) => stringAt(value, 'kind') === 'Node' && stringAt(value, 'metadata', 'name') === node,
    ),
    findings: findings.filter(({ entities }) => inScope(entities, { node }, cluster)),
  };
}

export function namesOfNodes({ cluster }: AnalysedInput): string[] {
  return cluster.all('Node').map(({ name }) => name);
}

export function nodeOf({ log: { origin }, host }: TalliedKind, { cluster }: AnalysedInput): string | undefined {
  if (origin.pod) return cluster.nodeOf(entity('Pod', origin.pod, origin.namespace));
  const name = origin.node ?? host;
  return name && cluster.nodeNamed(name);
}

/** Node names are long, so any part that only one of them has will do. */
function nodeMeant(word: string, known: string[]): string {
  if (known.includes(word)) return word;
  const holding = known.filter((name) => name.includes(word));
  if (holding.length === 1) return holding[0]!;
  if (holding.length > 1) throw new UsageError(`--node ${word} could be ${listOf(holding, 10)}.`);
  if (known.length === 0) throw new UsageError(`--node ${word}: the input names no node. Leave --node out.`);
  const near = nearest(word, known);
  throw new UsageError(`there is no node ${word}. The input has ${listOf(near.length > 0 ? near : known, 10)}.`);
}
