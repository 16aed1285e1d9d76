// What systemd says of a host's services.
import type { Cluster } from '../../../model/cluster.ts';
import { maxBy } from '../../../model/collections.ts';
import type { Evidence } from '../../../model/evidence.ts';
import type { Observation, PastedLine } from '../../../model/observation.ts';
import { errorLine } from '../../../model/signal.ts';

export interface StoppedUnit {
  /** Without `.service`. */
  unit: string;
  node?: string;
  chosen: boolean;
  evidence: Evidence;
}

const HEADING = /^[^\w\s]?\s*([a-z][\w-]*)\.service(?: - |\s*$)/;
// A unit that exits by itself is `failed (Result: exit-code)` or `activating (auto-restart)`, and its log says why.
const STOPPED = /^\s*Active: (?:inactive \(dead\)|failed \(Result: signal\))/;
const JOURNAL_HOST = /^[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d (\S+) [\w-]+\[\d+\]:/;
const MOST_LINES = 30;

/** The units that `systemctl status` shows to be stopped. The latest status of each on each node counts. */
export function stoppedUnits(names: RegExp, cluster: Cluster): StoppedUnit[] {
  return cluster.derive(readUnits).filter(({ unit }) => names.test(unit));
}

function readUnits(cluster: Cluster): StoppedUnit[] {
  const latest = new Map<string, StoppedUnit | undefined>();
  for (const lines of cluster.pastes) {
    for (const [index, { text }] of lines.entries()) {
      const unit = HEADING.exec(text)?.[1];
      const own = unit ? statusAfter(lines, index) : [];
      const state = own.find((line) => /^\s*Active: /.test(line.text));
      if (!unit || !state || own.some((line) => /Loaded: (?:not-found|masked)/.test(line.text))) continue;
      const host = state.source.node ?? own.map((line) => JOURNAL_HOST.exec(line.text)?.[1]).find(Boolean);
      const node = host && cluster.nodeNamed(host);
      const stopped = { unit, node, chosen: state.source.chosen, evidence: state.cite() };
      latest.set(`${node} ${unit}`, STOPPED.test(state.text) ? stopped : undefined);
    }
  }
  return [...latest.values()].filter((each) => each !== undefined);
}

function statusAfter(lines: readonly PastedLine[], heading: number): PastedLine[] {
  const following = lines.slice(heading + 1, heading + MOST_LINES);
  const next = following.findIndex(
    ({ text, source }) => HEADING.test(text) || source.command !== lines[heading]!.source.command,
  );
  return next < 0 ? following : following.slice(0, next);
}

const NEAR_LINES = 6;

/** The last error that a service logged near systemd's report of its exit, which itself never says why. */
export function lastErrorOfUnit(
  exits: readonly Observation[],
  program: RegExp,
  cluster: Cluster,
): Observation | undefined {
  const isNear = (error: Observation, exit: Observation): boolean =>
    error.source.input === exit.source.input &&
    error.source.file === exit.source.file &&
    [error.first, error.last].some(({ evidence: [own] }) =>
      [exit.first, exit.last].some(({ evidence: [other] }) => Math.abs(own.line - other.line) <= NEAR_LINES),
    );
  const errors = cluster
    .observations(errorLine)
    .filter(({ source }) => source.chosen && program.test(source.unit ?? ''))
    .filter((error) => exits.some((exit) => isNear(error, exit)));
  const fatal = errors.filter(({ fields }) => fields.fatal);
  return maxBy(fatal.length > 0 ? fatal : errors, ({ last }) => last.evidence[0].line);
}
