import { gistOf } from '../../formats/error-text.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { AnomalyDetector, Draft } from '../../model/diagnosis.ts';
import type { PastedLine } from '../../model/observation.ts';
import { shorten } from '../../model/words.ts';
import { client } from '../shared/commands.ts';
import { accountOf } from './account.ts';
import { accountedFor, hasFirmCause } from './context.ts';
import { traceAt } from './telling-line.ts';

const MOST = 2;
const FROM_THE_API =
  /^(?:Error from server\b|The [A-Z]\w+ "[^"]+" is invalid|Error: (?:INSTALLATION|UPGRADE) FAILED|error execution phase )/;
const CLUSTER_TOOL = /(?:^|[\s/])(?:kubectl|oc|helm|kubeadm|openshift-install)\s/;
const SHOWS_A_LOG = /\b(?:logs?|node-logs|describe)\b/;
// The answers to a mistyped name or flag, or to a missing kubeconfig.
export const TYPING_MISTAKE =
  /^Error from server \((?:NotFound|AlreadyExists)\)|unknown (?:shorthand )?(?:flag|command)|localhost:8080/;

function commandFailures(cluster: Cluster): PastedLine[] {
  return cluster.pastes.flatMap((lines) => lines.filter(isFailure));
}

/** Those lines, and the reasons that stand below them. */
export function linesOfFailedCommands(cluster: Cluster): PastedLine[] {
  return cluster.pastes.flatMap((lines) =>
    lines.flatMap((line, index) => (isFailure(line) ? [line, traceAt(lines, index).telling] : [])),
  );
}

function isFailure({ text, source: { command = '', hearsay } }: PastedLine): boolean {
  if (hearsay) return false;
  if (FROM_THE_API.test(text)) return true;
  return /^[Ee]rror: /.test(text) && CLUSTER_TOOL.test(command) && !SHOWS_A_LOG.test(command);
}

export const STATUS_LINE = /^(?:< )?HTTP\/[\d.]+ \d{3}\b/;
const SERVER_ERROR = /HTTP\/[\d.]+ 5/;

/** The last answer that curl shows, if it is a server error; a later success means that it passed. */
function lastServerError(cluster: Cluster): PastedLine[] {
  const last = cluster.pastes
    .flat()
    .findLast(({ text, source }) => !source.hearsay && /\bcurl\s/.test(source.command ?? '') && STATUS_LINE.test(text));
  return last && SERVER_ERROR.test(last.text) ? [last] : [];
}

export const failedCommand: AnomalyDetector = {
  id: 'anomaly/failed-command',
  summary: 'A pasted command failed with a message that no diagnosis knows, and no firm cause was found.',
  component: 'Unknown',
  fix: 'Correct what the message names, and run the command again.',
  details: 'It is harm however well the pods are. A mistyped name or flag is left out.',
  find(cluster, findings) {
    if (hasFirmCause(findings)) return [];
    const isAccountedFor = accountedFor(findings);
    const unknown = [...lastServerError(cluster), ...commandFailures(cluster)].filter(
      (line) => !TYPING_MISTAKE.test(line.text) && !isAccountedFor(line.cite()),
    );
    return [...new Map(unknown.map((line) => [line.text, line])).values()]
      .slice(-MOST)
      .map((line) => describeFailure(line, cluster));
  },
};

function describeFailure(line: PastedLine, cluster: Cluster): Draft {
  const { text, source } = line;
  const lines = cluster.pastes.find((paste) => paste.includes(line))!;
  const trace = traceAt(lines, lines.indexOf(line));
  const { writer = 'A command', circumstances, evidence, entities, next } = accountOf({ source }, text, trace, cluster);
  const events = {
    command: `${client(cluster)} get events -A --field-selector type=Warning`,
    why: 'shows whether the cluster reports trouble with the same objects',
  };
  return {
    title: `${source.command ? `\`${shorten(source.command, 50)}\`` : writer} failed: ${gistOf(trace.telling.text, 130)}`,
    explanation: `No diagnosis knows its message.${circumstances} It says: ${gistOf(trace.telling.text, 400)}`,
    confidence: 'medium',
    chosen: true,
    entities,
    evidence,
    next: [...next.slice(0, -1), events],
  };
}
