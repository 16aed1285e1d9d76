import { alignRows } from '../../formats/table.ts';
import { distinct } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { nameOf } from '../fields.ts';
import { asChunks, keepWhere, linesOf, narrowLines, type LineOptions, type Lines } from '../logs/lines.ts';
import type { LongReply, Reply } from '../reply.ts';
import type { Bundle } from '../store/bundle.ts';
import type { StoredFile } from '../store/source.ts';

export interface NodeLogOptions extends LineOptions {
  unit?: string;
  node?: string;
}

/** Stands for the unit of a file that holds every unit. */
const WHOLE_JOURNAL = 'journal';

export async function journalFiles(bundle: Bundle): Promise<StoredFile[]> {
  const isJournal = ({ origin, path }: StoredFile): boolean =>
    origin.content === 'log' &&
    !origin.pod &&
    !origin.container &&
    (!!origin.unit || !!origin.node || /journal|host_service_logs/.test(path));
  const found = await Promise.all(['host_service_logs', 'nodes'].map((folder) => bundle.files(folder, isJournal)));
  return distinct(found.flat());
}

export function unitOf({ origin }: StoredFile): string {
  return origin.unit ?? WHOLE_JOURNAL;
}

/** A unit's journal, a node's, or with neither the list of those gathered. `target` is a unit as in omc, or a node as in `oc`. */
export async function nodeLogs(
  bundle: Bundle,
  target: string | undefined,
  options: NodeLogOptions = {},
): Promise<Reply | LongReply> {
  const all = await journalFiles(bundle);
  if (all.length === 0) throw new UsageError('no node journals were gathered.');
  const isNode =
    target !== undefined &&
    !all.some((file) => unitOf(file) === target) &&
    (!!options.unit || knowsNode(bundle, all, target));
  const node = isNode ? target : options.node;
  const unit = (isNode ? options.unit : (target ?? options.unit))?.replace(/\.service$/, '');
  if (!unit && !node) {
    const rows = all.map((file) => [unitOf(file), file.origin.node ?? '<all in the file>', file.path]);
    return { text: alignRows([['UNIT', 'NODE', 'FILE'], ...rows]) };
  }
  const files = filesFor(all, unit, node);
  if (files.length === 0) {
    const what = `${unit ? ` of ${unit}` : ''}${node ? ` on ${node}` : ''}`;
    throw new UsageError(
      `the journal${what} was not gathered. The units that were: ${distinct(all.map(unitOf)).join(', ')}.`,
    );
  }
  return { text: printJournals(bundle, files, { ...options, unit, node }) };
}

function knowsNode(bundle: Bundle, files: StoredFile[], name: string): boolean {
  const nodes = [...files.map(({ origin }) => origin.node), ...bundle.objects('Node').map(nameOf)];
  return nodes.some((node) => node !== undefined && isSameHost(node, name));
}

// A journal may have only the first label of a node's name.
function isSameHost(a: string, b: string): boolean {
  return a === b || a.startsWith(`${b}.`) || b.startsWith(`${a}.`);
}

/**
 * Picks the files that hold a unit's lines without repeating them: a node's own file, or else one merged from several
 * nodes, or else the whole journal.
 */
function filesFor(all: StoredFile[], unit: string | undefined, node: string | undefined): StoredFile[] {
  const onNode = all.filter(({ origin }) => !node || !origin.node || isSameHost(origin.node, node));
  const ofUnit = onNode.filter((file) => unitOf(file) === (unit ?? WHOLE_JOURNAL));
  const fallback = unit ? onNode.filter((file) => unitOf(file) === WHOLE_JOURNAL) : onNode;
  const files = ofUnit.length > 0 ? ofUnit : fallback;
  const unitsByNode = new Set(files.filter(({ origin }) => origin.node).map(unitOf));
  return files.filter((file) => file.origin.node || !unitsByNode.has(unitOf(file)));
}

async function* printJournals(bundle: Bundle, files: StoredFile[], options: NodeLogOptions): AsyncGenerator<string> {
  const { unit, node } = options;
  for (const file of files) {
    let lines: Lines = linesOf(bundle, file);
    if (node && !file.origin.node)
      lines = keepWhere(lines, ({ host }) => (host === undefined ? undefined : isSameHost(host, node)));
    if (unit && unitOf(file) !== unit)
      lines = keepWhere(lines, ({ program }) =>
        program === undefined ? undefined : programsOf(unit).includes(program),
      );
    yield* asChunks(narrowLines(bundle, file.path, lines, options));
  }
}

function programsOf(unit: string): string[] {
  return unit === 'kubelet' ? ['kubelet', 'kubenswrapper', 'hyperkube'] : [unit];
}
