// One side of a comparison: a whole input, or what it holds of one node.
import { readAll } from '../bundle/content.ts';
import type { Entry, ReadOptions } from '../bundle/entry.ts';
import { readEntries } from '../bundle/read.ts';
import { joinInputs } from '../engine/analyze.ts';
import type { JoinedCluster } from '../engine/cluster/cluster.ts';
import { inScope } from '../engine/filter.ts';
import { judge } from '../engine/judge/judge.ts';
import { loadKnowledge } from '../engine/knowledge.ts';
import type { ScanOptions } from '../engine/scan/scan.ts';
import { readObjects } from '../formats/documents.ts';
import { distinct } from '../model/collections.ts';
import type { Judged } from '../model/diagnosis.ts';
import { entity } from '../model/entity.ts';
import { messageOf, UsageError } from '../model/errors.ts';
import type { Problem } from '../model/evidence.ts';
import { stringAt } from '../model/json.ts';
import { DEFAULT_LIMITS } from '../model/limits.ts';
import { formatCount, listOf, nearest } from '../model/words.ts';
import { readerOf } from '../redact/pieces.ts';
import { holdsSettings, UNCOMPARED_KEYS, type FoundObject } from './objects.ts';
import { LogTally, MOST_KINDS, type TalliedKind } from './tally.ts';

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

// An input may be a pipe, so it is read only once. The analysis reads it, and each chunk is also passed to the
// comparison.

export interface AnalysedInput {
  cluster: JoinedCluster;
  findings: Judged[];
  logs: LogTally[];
  objects: FoundObject[];
  problems: Problem[];
}

type Overheard = Pick<AnalysedInput, 'logs' | 'objects'>;

const CHUNK_BYTES = 2 ** 18;

export async function readInput(name: string, options: ScanOptions): Promise<AnalysedInput> {
  const heard: Overheard = { logs: [], objects: [] };
  const input = { name, entries: (reading: ReadOptions) => overhear(name, reading, heard) };
  const cluster = await joinInputs([input], await loadKnowledge(), options);
  const findings = judge(cluster);
  const parsed = new Set(heard.objects.map(({ file }) => file));
  const pasted = cluster.harvest.values
    .filter(({ source, documentKind }) => source.loose && !documentKind && !parsed.has(source.file))
    .map(({ located, source }) => ({ located, file: source.file }));
  const logs = heard.logs.filter(({ kinds }) => kinds.size > 0);
  return { cluster, findings, logs, objects: [...heard.objects, ...pasted], problems: cluster.problems };
}

async function* overhear(name: string, options: ReadOptions, heard: Overheard): AsyncGenerator<Entry> {
  const wanted: ReadOptions['wanted'] = (origin, path) =>
    holdsSettings(origin) || (options.wanted?.(origin, path) ?? true);
  const spare = Buffer.allocUnsafe(CHUNK_BYTES);
  for await (const entry of readEntries(name, { ...options, wanted })) {
    const { path, origin } = entry;
    if (origin.content === 'log' || origin.content === 'text') {
      const log = new LogTally(path, origin);
      const tapped = tap(entry, log);
      yield tapped;
      while ((await tapped.read(spare)) > 0);
      log.finish();
      heard.logs.push(log);
      const reason = `only its first ${formatCount(MOST_KINDS)} kinds of line were compared.`;
      if (log.overflowed) options.onProblem({ file: path, reason });
    } else if (holdsSettings(origin)) {
      yield* withObjectsTaken(entry, options, heard.objects);
    } else {
      yield entry;
    }
  }
}

function tap(entry: Entry, log: LogTally): Entry {
  const read = async (target: Uint8Array): Promise<number> => {
    const count = await entry.read(target);
    if (count > 0) log.write(Buffer.from(target.buffer, target.byteOffset, count));
    return count;
  };
  return { ...entry, read };
}

/** The analysis leaves out kinds and fields that report nothing, so settings are parsed here as well. */
async function* withObjectsTaken(entry: Entry, options: ReadOptions, objects: FoundObject[]): AsyncGenerator<Entry> {
  const { limits = DEFAULT_LIMITS } = options;
  const onProblem = (reason: string): void => options.onProblem({ file: entry.path, reason });
  const content = await readAll(entry, limits.documentBytes).catch((error: unknown) => onProblem(messageOf(error)));
  if (!content) return;
  for (const located of readObjects(content, { limits, onProblem, kind: entry.origin.kind, skipKeys: UNCOMPARED_KEYS }))
    objects.push({ located, file: entry.path });
  yield { ...entry, size: content.length, read: readerOf([content]) };
}
