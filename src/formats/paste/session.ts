// Follows a terminal session, to tell whose output comes after each command.
import type { Writer } from '../../model/origin.ts';
import { isFiltered, mainWords, parseInvocation, type Invocation, type Prompted } from './command.ts';
import { writerOfFile, type WriterOfPath } from './line-start.ts';
import { kindNamed, knownKind } from '../../kube/kinds.ts';

/** What a shown command says about its output. */
export interface Shown {
  command: string;
  writer?: Writer;
  /** The output is a program's log, so even lines in plain English are the program's. */
  isLog?: boolean;
  /** grep or rg was asked for line numbers. */
  isNumbered?: boolean;
  verb?: string;
  /** The kinds that `get` or `describe` was asked for, and the object's name if just one was. */
  kinds?: string[];
  name?: string;
  namespace?: string;
  /** `all` for `-A`; `default` where the command names no namespace, and none was chosen before it. */
  reach?: 'all' | 'default';
  output?: string;
  /** The kinds of which it prints every object. */
  lists?: string[];
  /** The kubeconfig's context, where one was named. */
  context?: string;
  /** A pipe may have taken lines out. */
  isFiltered?: boolean;
}

const FILE_READERS = /^(?:z?cat|tail|head|less|more|[ez]?grep|rg)$/;
const NODE_TOOLS =
  /^(?:journalctl|dmesg|systemctl|crictl|podman|docker|ov[sn]-\w+|ip|df|du|free|ping|tracepath|chronyc|timedatectl|nmcli|rpm-ostree|sysctl|uptime|ss|mount|iptables|lsblk|iostat)$/;
const NODE_ONLY_TOOLS = /^(?:journalctl|dmesg|crictl)$/;

const ALL =
  'Pod ReplicationController Service DaemonSet Deployment ReplicaSet StatefulSet HorizontalPodAutoscaler CronJob Job';
const PICKS = ['-l', '-f', '-k', '--field-selector', '--raw', '--watch-only'];

export class Session {
  private readonly writerOfPath: WriterOfPath;
  private project: string | undefined;
  private context: string | undefined;
  /** The node or pod of an interactive shell, and the prompt's host from which it was opened. */
  private remote: { writer: Writer; from?: string; hasOwnPrompt?: boolean } | undefined;

  constructor(writerOfPath: WriterOfPath) {
    this.writerOfPath = writerOfPath;
  }

  run(prompted: Prompted): Shown {
    const invocation = parseInvocation(mainWords(prompted.command));
    this.followPrompt(prompted, invocation);
    const shown: Shown = {
      command: prompted.command,
      isFiltered: isFiltered(prompted.command),
      isNumbered: /\b(?:[ez]?grep|rg) (?:[^|]{0,200} )?-[a-zA-Z]{0,8}n/.test(prompted.command),
    };
    if (invocation.program === 'oc') {
      const context = invocation.flags.get('--context') ?? invocation.flags.get('--kubeconfig') ?? this.context;
      return { ...shown, ...(context && { context }), ...this.runClient(invocation, prompted) };
    }
    if (invocation.program === 'stern') return { ...shown, isLog: true, namespace: invocation.flags.get('-n') };
    if (invocation.program === 'ssh') {
      const node = literal(invocation.operands[0]?.replace(/^.*@/, ''));
      return { ...shown, ...this.runRemotely({ node }, invocation.rest, prompted) };
    }
    const [verb, ...words] = invocation.operands;
    // The nodes of minikube and kind.
    if (invocation.program === 'minikube' && verb === 'ssh') {
      const node = literal(invocation.flags.get('-n') ?? invocation.flags.get('--node'));
      return { ...shown, ...this.runRemotely({ node }, [...words, ...invocation.rest], prompted) };
    }
    if (/^(?:docker|podman)$/.test(invocation.program) && verb === 'exec' && NODE_TOOLS.test(words[1] ?? '')) {
      const typed = mainWords(prompted.command);
      return {
        ...shown,
        ...this.runRemotely({ node: literal(words[0]) }, typed.slice(typed.indexOf(words[1]!)), prompted),
      };
    }
    return { ...shown, ...this.runTool(invocation, this.remote?.writer ?? hostOf(prompted, invocation)) };
  }

  private followPrompt({ host, inner }: Prompted, { program }: Invocation): void {
    const { remote } = this;
    if (!remote) return;
    const isRemotePrompt = inner === true || (host !== undefined && host !== remote.from);
    const isBack = !isRemotePrompt && (remote.hasOwnPrompt === true || host !== undefined || program === 'oc');
    if (isBack || program === 'exit' || program === 'logout') this.remote = undefined;
    else remote.hasOwnPrompt = isRemotePrompt;
  }

  private runClient({ operands, flags, rest }: Invocation, prompted: Prompted): Partial<Shown> {
    const [verb, target, ...others] = operands[0] === 'adm' ? operands.slice(1) : operands;
    const namespace = flags.has('-A') ? undefined : literal(flags.get('-n') ?? this.project);
    const container = literal(flags.get('-c'));
    const isDefault = !flags.has('-n') && this.project === undefined;
    let reach: 'all' | 'default' | undefined = isDefault ? 'default' : undefined;
    if (flags.has('-A')) reach = flags.get('-A') === 'false' ? undefined : 'all';
    switch (verb) {
      case 'project':
      case 'new-project':
        this.project = target ?? this.project;
        return {};
      case 'config':
        if (target === 'use-context') this.context = others[0];
        if (target === 'set-context') this.project = flags.get('-n') ?? this.project;
        return {};
      case 'logs': {
        const previous = (flags.has('-p') && flags.get('-p') !== 'false') || undefined;
        const writer = {
          namespace,
          workload: flags.get('-l'),
          ...podOf(target),
          container: container ?? literal(others[0]),
          previous,
        };
        return { isLog: true, namespace, writer: known(writer) };
      }
      case 'node-logs':
        return { isLog: true, writer: known({ node: literal(target?.replace(/^nodes?\//, '')), unit: unitOf(flags) }) };
      case 'debug':
      case 'exec':
      case 'rsh': {
        const node = /^no(?:des?)?\/(.+)/.exec(target ?? '')?.[1];
        const writer = node ? { node: literal(node) } : { namespace, ...podOf(target), container };
        return this.runRemotely(writer, [...others, ...rest], prompted);
      }
      case 'events':
        return { verb: 'get', kinds: ['Event'], namespace, reach };
      case 'get':
      case 'describe': {
        const output = flags.get('-o');
        const isWhole =
          others.length === 0 && /^(?:wide|yaml|json|)$/.test(output ?? '') && !PICKS.some((flag) => flags.has(flag));
        return {
          verb,
          namespace,
          reach,
          output,
          lists: isWhole ? kindsListed(target) : undefined,
          ...subjectOf(target, others),
        };
      }
      default:
        return { verb, namespace };
    }
  }

  private runRemotely(writer: Writer, words: string[], { host }: Prompted): Partial<Shown> {
    const invocation = parseInvocation(words.length === 1 ? mainWords(words[0]!) : words);
    if (/^(?:(?:ba)?sh)?$/.test(invocation.program) && invocation.operands.length === 0) {
      this.remote = { writer, from: host };
      return { writer: known(writer) };
    }
    const isScript = /^(?:ba)?sh$/.test(invocation.program);
    return this.runTool(isScript ? parseInvocation(mainWords(invocation.operands[0]!)) : invocation, writer);
  }

  private runTool({ program, operands, flags }: Invocation, place: Writer): Partial<Shown> {
    if (program === 'dmesg') return { isLog: true, writer: known({ ...place, unit: 'kernel' }) };
    if (program === 'journalctl') return { isLog: true, writer: known({ ...place, unit: unitOf(flags) }) };
    if (program === 'systemctl' && operands[0] === 'status' && operands.length === 2) {
      return {
        writer: known({
          ...place,
          node: place.node ?? literal(flags.get('-H')?.replace(/^.*@/, '')),
          unit: operands[1]!.replace(/\.service$/, ''),
        }),
      };
    }
    if (/^(?:crictl|docker|podman)$/.test(program) && operands[0] === 'logs') {
      const name = literal(operands.at(-1));
      return { isLog: true, writer: known({ ...place, container: /^[\da-f]+$/.test(name ?? '') ? undefined : name }) };
    }
    const file = FILE_READERS.test(program) ? literal(operands.at(-1)) : undefined;
    if (file && /\.log\b|\/log\/|journal/.test(file)) {
      return { isLog: true, writer: known({ ...place, ...writerOfFile(file, this.writerOfPath) }) };
    }
    return { writer: known(place) };
  }
}

// `[core@oak ~]$ df` is taken to run on the node oak. `[ann@laptop ~]$ df` is not, since a workstation has `df` too.
function hostOf({ user, host }: Prompted, { program }: Invocation): Writer {
  const isNodeAccount = user === 'root' || user === 'core';
  const isOnNode = isNodeAccount ? NODE_TOOLS.test(program) : NODE_ONLY_TOOLS.test(program);
  return isOnNode && host !== 'localhost' ? { node: host } : {};
}

function unitOf(flags: Map<string, string>): string | undefined {
  return flags.has('-k') ? 'kernel' : literal(flags.get('-u') ?? flags.get('-t'))?.replace(/\.service$/, '');
}

// `deploy/web` stands for one of its pods, whose name is not shown.
function podOf(target: string | undefined): Writer {
  const [first, second] = literal(target)?.split('/') ?? [];
  if (second === undefined) return { pod: first };
  return kindNamed(first!) === 'Pod' ? { pod: second } : { label: second, workload: target };
}

function kindsListed(target = ''): string[] {
  return target.split(',').flatMap((name) => (name === 'all' ? ALL.split(' ') : (knownKind(name) ?? [])));
}

function subjectOf(target: string | undefined, others: string[]): Pick<Shown, 'kinds' | 'name'> {
  if (!literal(target) || target!.split(',').includes('all')) return {};
  const [resources = '', named] = target!.split('/');
  const kinds = named ? [target!, ...others].map((each) => each.split('/')[0]!) : resources.split(',');
  const names = named ? [named, ...others] : others;
  return { kinds: [...new Set(kinds.map(kindNamed))], name: names.length === 1 ? literal(names[0]) : undefined };
}

/** A word that names something, unlike `$POD`, `<node>` or a glob. */
function literal(word: string | undefined): string | undefined {
  return word && /^[\w.,:/@~-]+$/.test(word) ? word : undefined;
}

function known(writer: Writer): Writer | undefined {
  const entries = Object.entries(writer).filter(([, value]) => value !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
