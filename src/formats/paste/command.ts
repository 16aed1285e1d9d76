// Tells a typed command from output, and splits it into its program, operands and flags.

export interface Prompted {
  /** Empty for a prompt at which nothing was typed. */
  command: string;
  user?: string;
  host?: string;
  /** A bare shell's prompt, as `oc debug` and `oc rsh` give. */
  inner?: boolean;
}

const CLIENTS = 'oc|kubectl|omg|omc|k|kc';
export const CLIENT_VERBS =
  'get|describe|logs|adm|debug|exec|rsh|events|project|delete|apply|create|patch|edit|scale|rollout|top|version|drain|cordon|uncordon|label|annotate|wait|login|whoami|use|config|cluster-info|auth|run|node-logs|etcd';
const NODE_TOOLS =
  'journalctl|systemctl|dmesg|crictl|podman|docker|etcdctl|ovs-\\w+|ovn-\\w+|chronyc|timedatectl|nmcli|rpm-ostree|kubeadm|openshift-install|skopeo|helm|stern|openssl|iptables|nslookup|tracepath|traceroute';
const SHELL_TOOLS =
  'sudo|ssh|chroot|cat|zcat|[ez]?grep|rg|tail|head|less|ls|df|du|free|ip|ping|curl|wget|dig|ss|nc|ps|top|mount|sysctl|uptime|date|watch|jq|yq|awk|sed|find|echo|export|cd|exit|hostname|uname|lsblk|iostat|fio|getenforce|ausearch|minikube';
export const PROGRAMS = `${CLIENTS}|${NODE_TOOLS}|${SHELL_TOOLS}`;

const KNOWN_PROGRAM = new RegExp(
  String.raw`^(?:[A-Z_]+=\S* ){0,5}(?:[\w.~/-]{0,200}/)?(?:${PROGRAMS})(?:\.exe)?(?: |$)`,
);
const CLIENT_COMMAND = String.raw`(?:[\w.~/-]{0,200}/)?(?:oc|kubectl|omg|omc)(?:\.exe)? (?:-|(?:${CLIENT_VERBS})\b)`;
const BARE_COMMAND = new RegExp(
  String.raw`^(?:\+{1,3} )?((?:sudo )?(?:${CLIENT_COMMAND}|(?:journalctl|dmesg|[ez]?grep|rg) -|systemctl status |crictl (?:logs|ps)\b|etcdctl (?:-|endpoint|member|alarm)|ov[sn]-\w+ctl [a-z-]).*)`,
);
// Test harnesses log each command that they run.
const LOGGED_COMMAND = new RegExp(
  String.raw`^.{0,60}?\b(?:Commands?:|Running:?|Executing:?) '?(${CLIENT_COMMAND}.*?)'?$`,
);
// Scripts put each command in a heading: `=== kubectl get pods ===`, `### $ kubectl get pods`, `[3] kubectl get pods`.
const HEADED_COMMAND =
  /^(?:##\[(?:group|command)\](?:Run)?|[-=#*>+~_]{2,80}|\[[\w .:/-]{1,40}\]|\d{1,5}[.)]|(?:[Cc]ommand|COMMAND|[Cc]md|CMD):) ?(?:(?:[Cc]ommand|COMMAND|[Rr]unning|[Cc]md|CMD): )?[`*]{0,3}(?:\$ )?(\S.{0,2000}?)[`*:]{0,3}(?: [-=#*<+~_]{2,80})?$/;
const COLLECTING_COMMAND = new RegExp(`^(?:sudo )?(?:${CLIENT_COMMAND}|ssh |systemctl |journalctl )`);
const SENTENCE_WORDS =
  / (?:the|is|are|was|shows?|showed|says|gives|returns|doesn't|does|didn't|fails|hangs|but|and|which|that) /;

const ENVIRONMENT = String.raw`(?:\([^()]{1,80}\) ?)?(?:\[[\d: -]{5,20}\] ?)?`;
const HOST_PROMPTS = [
  String.raw`\[([\w.-]{1,64})@([\w.-]{1,253})[^\]]{0,200}\] ?[$#%]`,
  String.raw`([\w.-]{1,64})@([\w.-]{1,253})(?::[^$#\s]{0,200}|(?: [^$#%>\s]{1,200}){0,3})(?: \([^()]{1,80}\))? ?[$#%>]`,
].map((prompt) => new RegExp(`^${ENVIRONMENT}${prompt}(?: +(.*))?$`));
const INNER_PROMPT = /^(?:(?:ba)?sh-\d[\d.]*|\/[\w/.-]{0,100} )[$#](?: +(.*))?$/;
const PLAIN_PROMPT = new RegExp(
  String.raw`^${ENVIRONMENT}(?:(?:~[\w/.-]{0,200} ?)?[$❯λ]|PS [^>]{1,200}>|[A-Z]:\\[^>]{0,200}>|[└╰]─+[$#>])(?: +(.*))?$`,
);
const ARROW_PROMPT = /^➜ +\S+(?: git:\(\S+\))?(?: ✗)?(?: +(.*))?$/;
// These also begin comments, Markdown headings and sentences, so the program's name decides.
const DOUBTFUL_PROMPT = /^(?:[\w.:~/@-]{0,100}(?: [\w~/.-]{1,100})? ?|\[[^\]]{1,100}\] ?)[$#%>❯»] ?(\S.*)$/;

/** A prompt that no program's log would hold, unlike yarn's `$ node server.js`. */
export function isSurePrompt(line: string): boolean {
  const prompted = readPrompt(line);
  return prompted !== undefined && (prompted.host !== undefined || KNOWN_PROGRAM.test(prompted.command));
}

export function readPrompt(line: string): Prompted | undefined {
  const text = line.trim();
  for (const pattern of HOST_PROMPTS) {
    const [prompt, user, host, command = ''] = pattern.exec(text) ?? [];
    if (prompt) return { command, user, host };
  }
  const inner = INNER_PROMPT.exec(text);
  if (inner) return { command: inner[1] ?? '', inner: true };
  const plain = PLAIN_PROMPT.exec(text) ?? ARROW_PROMPT.exec(text);
  if (plain) return { command: plain[1] ?? '' };
  const [, typed = ''] = DOUBTFUL_PROMPT.exec(text) ?? [];
  const [, headed = ''] = HEADED_COMMAND.exec(text) ?? [];
  const marked = KNOWN_PROGRAM.test(typed) ? typed : COLLECTING_COMMAND.test(headed) && headed;
  const command = marked || (BARE_COMMAND.exec(text) ?? LOGGED_COMMAND.exec(text))?.[1];
  return command && !SENTENCE_WORDS.test(command.split(/['"]/, 1)[0]!) ? { command } : undefined;
}

export interface Invocation {
  /** Without its folder; `oc` for every Kubernetes client. */
  program: string;
  operands: string[];
  flags: Map<string, string>;
  /** The words after `--`. */
  rest: string[];
}

const WORD = /(?:'[^']*'|"(?:[^"\\]|\\.)*"|[^\s|;&])+|[|;&]+/g;
const WRAPPERS = /^(?:sudo|time|timeout|watch|microk8s|k3s|env|do|chroot|\/host|[A-Z_]+=.*|-.*|\d+s?)$/;
const CLIENT = new RegExp(`^(?:${CLIENTS})$`);
const FLAGS_WITH_VALUE: Record<string, string> = {
  oc: '-n --namespace -c --container -o --output -l --selector -u --unit -L -v --context --kubeconfig --tail --since --since-time --sort-by --field-selector --for --role --path --image --as --server --token --types --to-namespace --request-timeout --chunk-size --label-columns --limit-bytes --max-log-requests --profile --cluster --user --namespaces',
  stern: '-n --namespace -c --container -l -s --since --tail',
  journalctl: '-u --unit -t --identifier -o -n -p -S -U --since --until',
  ssh: '-i -o -l -p -J -F -L',
  systemctl: '-n --lines -H --host',
  minikube: '-n --node -p --profile',
  crictl: '--tail --since',
};
const LONG_NAMES: Record<string, string> = {
  '--namespace': '-n',
  '--container': '-c',
  '--output': '-o',
  '--unit': '-u',
  '--identifier': '-t',
  '--previous': '-p',
  '--selector': '-l',
  '--filename': '-f',
  '--all-namespaces': '-A',
  '--dmesg': '-k',
};

/** The command that makes the output: the first of a pipeline, and the last of several joined by `&&` or `;`. */
export function mainWords(command: string): string[] {
  let words: string[] = [];
  let state: 'open' | 'piped' | 'ended' = 'open';
  for (const word of command.slice(0, 4000).match(WORD) ?? []) {
    if (word === ';' || word === '&&') state = 'ended';
    else if (/^(?:[|&#]|[12]?>)/.test(word)) state = 'piped';
    else if (state === 'open') words.push(unquoted(word));
    else if (state === 'ended' && !/^(?:done|echo|sleep|fi)$/.test(word)) [words, state] = [[unquoted(word)], 'open'];
    else state = 'piped';
  }
  return words;
}

/** Whether a pipe may have taken lines out of the output. */
export function isFiltered(command: string): boolean {
  const words: string[] = command.slice(0, 4000).match(WORD) ?? [];
  return words.some(
    (word, at) =>
      word.startsWith('|') && word !== '||' && !/^(?:tee|cat|less|more|sort|column)$/.test(words[at + 1] ?? ''),
  );
}

function unquoted(word: string): string {
  return word.replace(/^(['"])(.*)\1$/, '$2');
}

export function parseInvocation(allWords: readonly string[]): Invocation {
  const start = allWords.findIndex((word) => !WRAPPERS.test(word));
  const [path = '', ...words] = start < 0 ? [] : allWords.slice(start);
  const name = path.slice(path.lastIndexOf('/') + 1).replace(/\.exe$/, '');
  const program = CLIENT.test(name) ? 'oc' : name;
  const withValue = Object.hasOwn(FLAGS_WITH_VALUE, program) ? FLAGS_WITH_VALUE[program]!.split(' ') : [];
  const invocation: Invocation = { program, operands: [], flags: new Map(), rest: [] };
  for (let at = 0; at < words.length; at++) {
    const word = words[at]!;
    if (word === '--' || (program === 'ssh' && invocation.operands.length > 0)) {
      invocation.rest = words.slice(word === '--' ? at + 1 : at);
      break;
    }
    if (!word.startsWith('-')) {
      invocation.operands.push(word);
      continue;
    }
    const [flag, attached] = splitFlag(word, withValue);
    const value = attached ?? (withValue.includes(flag) ? words[++at] : undefined);
    invocation.flags.set(LONG_NAMES[flag] ?? flag, value ?? '');
  }
  return invocation;
}

// `--tail=5`, `-nshop`, and journalctl's `-xeu kubelet`.
function splitFlag(word: string, withValue: readonly string[]): [flag: string, value?: string] {
  const [, named, value] = /^(--[^=]+|-\w)=(.*)$/.exec(word) ?? [];
  if (named) return [named, unquoted(value ?? '')];
  if (word.startsWith('--') || word.length === 2) return [word];
  if (withValue.includes(word.slice(0, 2))) return [word.slice(0, 2), word.slice(2)];
  return [`-${word.at(-1)}`];
}
