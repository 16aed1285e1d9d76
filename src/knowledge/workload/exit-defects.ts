// What in a pod's spec makes its container exit: its command, or a port that another container holds.
import { withoutSecrets } from '../../kube/differences.ts';
import type { Container } from '../../kube/pod.ts';
import { tcpPortsOf, wordsOf } from '../../kube/probes.ts';
import { containersIn, type Part } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Entity } from '../../model/entity.ts';
import { arrayAt } from '../../model/json.ts';
import { containerSpec, earlierContainer, podDefectOf, specOf, type PodDefect } from '../shared/pods/defects.ts';
import { latestExit } from '../shared/pods/restarts.ts';
import { changeBefore } from '../shared/pods/revisions.ts';
import { usesHostNetwork } from '../shared/pods/uses.ts';
import { finalLinesOf, lastWordsOf, listenersOf, logLinesOf, type LastLine } from './last-words.ts';

export interface ExitDefect extends PodDefect {
  /** Follows "Container cart of shop/cart". */
  says: string;
  sure: boolean;
}

const IN_USE =
  /address (?:already )?in use|EADDRINUSE|port (?:\d+ )?(?:is|was) (?:already )?in use|only one usage of each socket|(?:failed to bind to|no address added out of)(?!.*(?:denied|assign))/i;
const REJECTS_ARGUMENTS =
  /\b(?:unknown|unrecogni[sz]ed|invalid|illegal|bad|unexpected|no such) (?:shorthand |long |VM |command[- ]line )?(?:flag|option|switch|arguments?|command|subcommand)\b(?! *$)(?=:| ['"`‘-])|flag provided but not defined|flag needs an argument|required flag\(s\)|following arguments are required|ERR_PARSE_ARGS|^usage: /i;
const FROM_A_SERVER = /\bERR unknown|rpc error|SQLSTATE|status code/;
const CANNOT_FIND_PROGRAM =
  /Could not find or load main class|Unable to access jarfile|can't open file '|^\S*sh: (?:.{0,80}: )?(?:(?:command )?not found|can't open|cannot open)|\[FATAL tini \(\d+\)\] exec|\[dumb-init\] .{1,200}: No such file|exec: .{1,200}: not found|The application '.{1,200}' does not exist/;

export function defectOfExit(container: Container, cluster: Cluster): ExitDefect | undefined {
  const exit = latestExit(container);
  if (exit?.reason === 'OOMKilled') return undefined;
  return (
    portConflict(container, cluster) ??
    (exit?.code === 137 || exit?.code === 143 ? undefined : badCommand(container, cluster))
  );
}

/** The containers of a pod share its addresses, so the one that starts later cannot bind. */
export function portConflict(container: Container, cluster: Cluster): ExitDefect | undefined {
  const { pod, name } = container;
  if (usesHostNetwork(pod, cluster)) return undefined;
  const [spec, own] = [specOf(pod, cluster), containerSpec(container, cluster)];
  const others = (spec ? containersIn(spec) : []).filter(
    (each) => each.string('name') !== own?.string('name') && runsAlongside(each),
  );
  if (spec ? others.length === 0 : /^(?:openshift-|kube-)/.test(pod.namespace ?? '')) return undefined;
  const lines = finalLinesOf(pod, container, cluster);
  const line = lines.findLast(({ text }) => IN_USE.test(text));
  const wanted = line && portIn(line.text);
  const declared = own ? tcpPortsOf(own) : [];
  const candidates = wanted ? [wanted] : declared;
  const holds = (other: Part, port: number): boolean =>
    tcpPortsOf(other).includes(port) || (line !== undefined && mentions(other, port, pod, cluster));
  const shared = candidates.find((port) => others.some((other) => holds(other, port)));
  // With no `address in use` in its log, it takes two containers that declare the port, and no other fatal error.
  if (!line && (!shared || lastWordsOf(pod, container, cluster)?.fatal)) return undefined;
  const isNew = (each: Part | undefined): boolean =>
    !!each && !!changeBefore(pod, cluster) && !earlierContainer(pod, each, cluster);
  const rival = others.find((other) => shared && holds(other, shared)) ?? others.find(isNew);
  const port = shared ?? wanted ?? (candidates.length === 1 ? candidates[0] : undefined);
  // The one to move is the newcomer, or else the sidecar, which is usually listed later.
  const pair = (spec ? containersIn(spec) : []).filter((each) =>
    [name, rival?.string('name')].includes(each.string('name')),
  );
  const toMove = pair.find(isNew) ?? pair.at(-1);
  const declaration = toMove?.parts('ports').find((each) => each.number('containerPort') === port);
  const wrong = {
    part: declaration?.part('containerPort'),
    found: port?.toString(),
    changed: /ontainers\[[^\]]*\](?:$|\.(?:ports|args|command|env))/,
  };
  const podDefect = podDefectOf('port-conflict', pod, wrong, cluster);
  const holder = rival ? `container ${rival.string('name')}` : 'another container of its pod';
  return (
    podDefect && {
      ...podDefect,
      evidence: [...(line ? [line.cite()] : []), ...podDefect.evidence],
      says: `cannot listen on ${port ? `port ${port}` : 'its port'}, which ${holder} holds`,
      sure: line !== undefined && spec !== undefined,
    }
  );
}

function runsAlongside(container: Part): boolean {
  // `describe` does not show which init containers are sidecars.
  const isSidecar = container.string('restartPolicy') === 'Always' || tcpPortsOf(container).length > 0;
  return !container.path.includes('initContainers') || isSidecar;
}

function portIn(text: string): number | undefined {
  const untimed = text.replace(/\d\d:\d\d:\d\d\S*|\w\.\w+:\d+\]?(?= )/g, (match) =>
    /^\d\.\d/.test(match) ? match : '',
  );
  return Number(/(?:[\d\]*: ]:|localhost:|\bport[ :=]+|', )(\d{2,5})\b/i.exec(untimed)?.[1]) || undefined;
}

function mentions(container: Part, port: number, pod: Entity, cluster: Cluster): boolean {
  const settings = container.parts('env').filter((each) => /PORT$|LISTEN|BIND/i.test(each.string('name') ?? ''));
  const text = [commandLineOf(container), ...settings.map((each) => each.string('value'))].join(' ');
  return (
    new RegExp(`(?<![\\d.])${port}\\b`).test(text) ||
    listenersOf(logLinesOf(pod, container.string('name'), cluster)).some((each) => each.port === port)
  );
}

function badCommand(container: Container, cluster: Cluster): ExitDefect | undefined {
  const { pod } = container;
  const own = containerSpec(container, cluster);
  const before = earlierContainer(pod, own, cluster);
  const isChanged = !!own && !!before && commandLineOf(own) !== commandLineOf(before);
  const lines = finalLinesOf(pod, container, cluster);
  const namesItsCommand = ({ text }: LastLine): boolean =>
    /Cannot find module|No module named|No such file/.test(text) &&
    !!own &&
    commandLineOf(own)
      .split(' ')
      .some((word) => /\w\.\w|\w\/\w/.test(word) && text.includes(`${word}'`));
  const rejection = lines.findLast(({ text }) => REJECTS_ARGUMENTS.test(text) && !FROM_A_SERVER.test(text));
  const line = rejection ?? lines.findLast((each) => CANNOT_FIND_PROGRAM.test(each.text) || namesItsCommand(each));
  const code = latestExit(container)?.code;
  const cannotRun = code === 126 || code === 127;
  if (!cannotRun && !(line && (code !== 0 || isChanged)) && !(code === 0 && isChanged)) return undefined;
  // A script may print `not found` for one command and go on, so the line must be among its last.
  const isLast = line && lines.slice(-3).includes(line);
  const isOwnWord =
    line &&
    own &&
    commandLineOf(own)
      .split(/[ =]/)
      .some((word) => word.length > 2 && line.text.includes(word.replace(/^-+/, '')));
  if (!cannotRun && !isChanged && !isLast && !isOwnWord) return undefined;
  const podDefect = commandMistake(pod, own, cluster, rejection ? 'args' : 'command');
  const ofCommand = line || cannotRun ? 'cannot run its command' : 'has a command that ends at once';
  const says = rejection ? 'rejects its arguments' : ofCommand;
  return (
    podDefect && {
      ...podDefect,
      evidence: line ? [line.cite()] : [],
      says,
      sure: isChanged ? line !== undefined || cannotRun : Boolean(isOwnWord) || (cannotRun && line !== undefined),
    }
  );
}

/** The field is the one that changed, else `likelier` if it is set. */
export function commandMistake(
  pod: Entity | undefined,
  container: Part | undefined,
  cluster: Cluster,
  likelier: 'command' | 'args' = 'command',
): PodDefect | undefined {
  const before = pod && earlierContainer(pod, container, cluster);
  const textOf = (spec: Part | undefined, field: string): string => wordsOf(arrayAt(spec?.at(), field));
  const fields = [likelier, likelier === 'args' ? 'command' : 'args'];
  const field =
    fields.find((each) => before && textOf(before, each) !== textOf(container, each)) ??
    fields.find((each) => textOf(container, each));
  const [found, was] = [textOf(container, field ?? likelier), textOf(before, field ?? likelier)];
  const expected = was ? withoutSecrets(was) : "unset, so that the image's own is used";
  const wrong = {
    part: field ? container?.part(field) : undefined,
    found: found ? withoutSecrets(found) : undefined,
    expected: before && was !== found ? expected : undefined,
    changed: /\]\.(?:command|args|image)$/,
  };
  return podDefectOf('command', pod, wrong, cluster);
}

function commandLineOf(container: Part): string {
  return wordsOf([...arrayAt(container.at(), 'command'), ...arrayAt(container.at(), 'args')]);
}
