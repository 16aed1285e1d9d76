import { gistOf } from '../../formats/error-text.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, type NonEmpty } from '../../model/collections.ts';
import type { AnomalyDetector, Draft, Judged } from '../../model/diagnosis.ts';
import { elapsed, formatDuration, minutes } from '../../model/time.ts';
import { plural, shorten } from '../../model/words.ts';
import { onNode, podLogs, word } from '../shared/commands.ts';
import { countOf } from '../shared/episodes.ts';
import { writerOf } from './account.ts';
import { unexplainedHarm, unknownErrors, type ErrorLine } from './error-lines.ts';

const MOST = 3;
const LEAD_MS = minutes(10);
// Clocks and reporting delays can put the first error just after the start of the harm.
const SLACK_MS = minutes(1);
// In a log that had only just begun, every message is new.
const MIN_HISTORY_MS = minutes(3);

export const newError: AnomalyDetector = {
  id: 'anomaly/new-error',
  summary: 'An error that no diagnosis knows first appears just before unexplained harm, or only where the harm is.',
  component: 'Unknown',
  fix: 'Read the log around it; if it is the cause, teach it to faultline with --rules.',
  details:
    'Error lines are compared by template, with numbers, addresses and names masked. A template counts when no log had ' +
    'it earlier, or when the failing pod or node logs it and its healthy siblings do not. With no harm there is none.',
  find(cluster, findings) {
    const harm = unexplainedHarm(findings).filter(({ chosen, status }) => !chosen && status !== 'recovered');
    if (harm.length === 0) return [];
    const errors = unknownErrors(cluster, findings).filter(
      ({ source, fields }) => !source.chosen && !fields.fatal && source.medium === 'log',
    );
    const history = new History(cluster);
    return [...groupBy(errors, ({ fields }) => fields.template).values()]
      .flatMap((alike) =>
        harm
          .map((each) => suspect(alike, each, history))
          .sort((a, b) => b.score - a.score)
          .slice(0, 1),
      )
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .slice(0, MOST)
      .map((each) => describe(each, cluster));
  },
};

interface Suspect {
  lines: NonEmpty<ErrorLine>;
  harm: Judged;
  /** How long before the harm it first appeared anywhere, if that is just before. */
  leadMs?: number;
  /** If only the harmed place logs it: how many copies of the program elsewhere do not. */
  quietSiblings: number;
  score: number;
}

function suspect(lines: NonEmpty<ErrorLine>, harm: Judged, history: History): Suspect {
  const [first] = lines;
  const lead = elapsed(first.start, harm.start);
  const isNew = lead !== undefined && lead >= -SLACK_MS && lead <= LEAD_MS && history.precedes(first);
  const isLocal = lines.every((line) => history.isAt(line, harm));
  const goesOn = lines.some(({ end }) => (elapsed(harm.start, end) ?? 0) >= 0);
  const quietSiblings = isLocal && goesOn ? history.siblingsWithout(lines) : 0;
  const isActive = lines.some(({ status }) => status === 'active');
  const weight = (isNew ? 2 : 0) + (quietSiblings > 0 ? 1.5 : 0);
  // Among thousands of templates some are always new or local by chance, so a line or two must be both.
  const isWeak = weight < 3 && countOf(lines) < 3 && !(isNew && isLocal);
  const score =
    weight === 0 || isWeak ? 0 : weight + Number(isLocal) + Number(isActive) + Math.log10(countOf(lines)) / 4;
  return { lines, harm, leadMs: isNew ? lead : undefined, quietSiblings, score };
}

class History {
  private readonly startByFile: Map<string, number | undefined>;
  private readonly logsByProgram;

  constructor(private readonly cluster: Cluster) {
    this.startByFile = new Map(cluster.logs.map(({ source, start }) => [`${source.input}/${source.file}`, start]));
    this.logsByProgram = groupBy(
      cluster.logs,
      ({ source }) => `${source.namespace}/${source.container ?? source.unit}`,
    );
  }

  /** Whether its log had been running for a while without it. */
  precedes({ source, start }: ErrorLine): boolean {
    return (elapsed(this.startByFile.get(`${source.input}/${source.file}`), start) ?? 0) >= MIN_HISTORY_MS;
  }

  isAt({ pod, node }: ErrorLine, { entities, related }: Judged): boolean {
    return [...entities, ...related].some((each) =>
      each.kind === 'Namespace'
        ? pod?.namespace === each.name
        : each.name === pod?.name || (node !== undefined && this.cluster.nodeOf(each) === node),
    );
  }

  siblingsWithout(lines: NonEmpty<ErrorLine>): number {
    const [{ source }] = lines;
    const writers = new Set(lines.map((line) => line.source.pod ?? line.node));
    const alike = this.logsByProgram.get(`${source.namespace}/${source.container ?? source.unit}`) ?? [];
    const others = distinct(alike.map((log) => log.source.pod ?? log.node)).filter((writer) => !writers.has(writer));
    return others.length;
  }
}

function describe({ lines, harm, leadMs, quietSiblings }: Suspect, cluster: Cluster): Draft {
  const [first] = lines;
  const { source, node } = first;
  const when = (leadMs ?? 0) >= 1000 ? `${formatDuration(leadMs!)} before` : 'at the same time as';
  const reasons = [
    leadMs !== undefined && `It first appears ${when} "${shorten(harm.title, 80)}".`,
    quietSiblings > 0 &&
      `It is only logged where the harm is, and not by ${plural(quietSiblings, 'sibling')} elsewhere.`,
  ];
  const command = source.pod
    ? podLogs(
        cluster,
        { kind: 'Pod', name: source.pod, namespace: source.namespace },
        source.container,
        source.previous,
      )
    : onNode(cluster, node, `journalctl -t ${word(source.unit, 'PROGRAM')}`);
  return {
    title: `${leadMs === undefined ? 'Peculiar' : 'New'} error in ${writerOf(first)}: ${gistOf(first.first.message, 110)}`,
    explanation: `${reasons.filter(Boolean).join(' ')} No diagnosis knows it; it appears ${plural(countOf(lines), 'time')}.`,
    confidence: leadMs !== undefined && quietSiblings > 0 ? 'medium' : 'low',
    variant: leadMs === undefined ? 'peculiar' : 'new',
    basis: lines,
    status: lines.some(({ status }) => status === 'active') ? 'active' : 'unknown',
    measurements: { leadSeconds: leadMs === undefined ? undefined : Math.round(leadMs / 1000) },
    next: [{ command, why: 'shows what surrounds it' }],
  };
}
