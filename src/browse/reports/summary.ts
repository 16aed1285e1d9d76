import { builtIn } from '../../kube/kinds.ts';
import { UsageError } from '../../model/errors.ts';
import type { JsonObject } from '../../model/json.ts';
import { printable, shorten } from '../../model/words.ts';
import { completedVersion } from '../columns/openshift.ts';
import { textAt } from '../fields.ts';
import { apiTime } from '../print/age.ts';
import type { Bundle } from '../store/bundle.ts';
import { readText } from '../store/file-content.ts';

const LABEL_WIDTH = 15;

/** Refuses a bundle in which no command would find anything. */
export async function requireContent(bundle: Bundle, label: string): Promise<void> {
  if (bundle.sources.some((source) => source.isGather || source.resources().length > 0)) return;
  const known = await bundle.files(
    '',
    ({ origin }) => origin.content === 'log' || origin.content === 'document' || !!origin.unit,
  );
  if (known.length === 0)
    throw new UsageError(`${label}: holds no Kubernetes objects, and no logs in a layout that faultline knows.`);
}

/** What cluster this is, and how it was gathered. `known` comes first. */
export async function summarise(bundle: Bundle, known: Record<string, string>): Promise<string> {
  const [version] = bundle.objects('ClusterVersion');
  const infrastructure = infrastructureOf(bundle);
  const [completed, desired] = [completedVersion(version ?? {}), textAt(version, 'status', 'desired', 'version')];
  const log = await linesOf(bundle, 'must-gather.logs');
  const facts = {
    ...known,
    ApiServerURL: textAt(infrastructure, 'status', 'apiServerURL'),
    Platform:
      textAt(infrastructure, 'status', 'platformStatus', 'type') || textAt(infrastructure, 'status', 'platform'),
    ClusterID: textAt(version, 'spec', 'clusterID'),
    ClusterVersion:
      desired && desired !== completed ? `${completed || 'none completed'} (moving to ${desired})` : completed,
    ClientVersion: log.map((line) => /\bClientVersion: (\S+)/.exec(line)?.[1]).find(Boolean) ?? '',
    Image: (await linesOf(bundle, 'version')).join(' ').trim(),
    Gathered: bundle.now === undefined ? '' : apiTime(bundle.now),
    GatherErrors: gatherErrors([...log, ...(await linesOf(bundle, 'gather.logs'))]),
  };
  warnOfShape(bundle);
  const lines = Object.entries(facts).flatMap(([label, value]) =>
    value ? [`${label.padEnd(LABEL_WIDTH)}: ${value}\n`] : [],
  );
  return printable(lines.join(''));
}

function infrastructureOf(bundle: Bundle): JsonObject | undefined {
  const { items, gathered } = bundle.list(builtIn('Infrastructure'));
  if (gathered && items.length === 0) {
    const file = `${bundle.sources[0]?.root ?? ''}cluster-scoped-resources/config.openshift.io/infrastructures.yaml`;
    bundle.warn({ file, reason: 'lists nothing, so the platform and the API address are unknown' });
  }
  return items[0];
}

/** The lines of a small file at the top of a gather. */
async function linesOf(bundle: Bundle, name: string): Promise<string[]> {
  const [file] = await bundle.files(
    name,
    ({ path, origin }) => origin.layout === 'must-gather' && path.split('/').at(-1) === name,
  );
  return file ? (await readText(bundle, file)).split('\n') : [];
}

// Every gather complains of kinds and objects that the cluster lacks. Only these errors lose data.
const LOSS =
  /unable to connect|connection (?:refused|reset)|timed out|timeout\b.*exceeded|i\/o timeout|no space left|unexpected EOF|gather (?:did not start|never finished|output not downloaded)|Error from server \((?!NotFound)/i;

function gatherErrors(lines: string[]): string {
  const errors = lines.filter((line) => LOSS.test(line));
  return errors.length === 0
    ? ''
    : `${errors.length}, so it may be incomplete. The last: ${shorten(errors.at(-1)!, 160)}`;
}

function warnOfShape(bundle: Bundle): void {
  const roots = bundle.sources.filter(({ isGather }) => isGather).map(({ root }) => root);
  if (roots.length > 1)
    bundle.warn({ file: roots.map((root) => root || './').join(', '), reason: 'these gathers are browsed as one' });
  if (roots.length > 0 && bundle.namespaces().length === 0)
    bundle.warn({ file: `${roots[0]}namespaces/`, reason: 'is missing or empty' });
}
