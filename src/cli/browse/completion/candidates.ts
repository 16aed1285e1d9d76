import { homedir } from 'node:os';
import type { Command, Option } from 'commander';
import { loadContexts } from '../../../browse/store/saved.ts';
import * as names from '../../../browse/verbs/complete.ts';
import { distinct } from '../../../model/collections.ts';
import { print } from '../../output.ts';
import { subcommandOf, withKubectlHabits } from '../habits.ts';
import { openSession, userFolders } from '../session.ts';

/** What has been typed before the word that is being completed. */
interface Typed {
  command: Command;
  operands: string[];
  values: Map<string, string>;
  /** The option whose value is due. */
  pending?: Option;
}

type Lookup = (place: names.CompletionPlace, operands: string[], word: string) => string[] | Promise<string[]>;

const objectsOf =
  (type: string): Lookup =>
  (place) =>
    names.objectNames(place, type);
const containers: Lookup = (place, [pod = '']) => names.containerNames(place, pod);

const OPERANDS: Record<string, Lookup> = {
  get: names.typesOrNames,
  describe: names.typesOrNames,
  inspect: names.typesOrNames,
  logs: (place, operands, word) =>
    operands.length > 0 ? containers(place, operands, word) : names.podsOrWorkloads(place, word),
  project: ({ bundle }) => bundle.namespaces(),
  'node-logs': async (place) => [...(await names.unitNames(place)), ...names.objectNames(place, 'nodes')],
  'machine-config': objectsOf('machineconfigs'),
};

const VALUES: Record<string, Lookup> = {
  namespace: ({ bundle }) => bundle.namespaces(),
  container: containers,
  node: objectsOf('nodes'),
  unit: names.unitNames,
  for: (place, _operands, word) => names.typesOrNames(place, [], word),
};

const FIXED_VALUES: Record<string, () => string[]> = {
  id: () => loadContexts(userFolders()).contexts.map(({ id }) => id),
  types: () => ['Normal', 'Warning'],
  state: () => ['firing', 'pending', 'inactive'],
  'get output': () => ['wide', 'name', 'json', 'yaml', 'jsonpath=', 'custom-columns=', 'go-template='],
  'events output': () => ['wide', 'name', 'json', 'yaml'],
};

/** The last of `words` is the one under the cursor, and may be empty. */
export async function printCandidates(program: Command, words: string[]): Promise<void> {
  const [, flag = '', word = words.at(-1) ?? ''] = /^(--?[\w-]+)=(.*)$/.exec(words.at(-1) ?? '') ?? [];
  const typed = readTyped(program, [...words.slice(0, -1), ...(flag ? [flag] : [])]);
  // A broken or absent bundle must not spill errors into the prompt.
  const candidates = await candidatesFor(typed, word).catch(() => []);
  // Bash would put a name from the bundle on the command line unquoted.
  const usable = distinct(candidates).filter((each) => each.startsWith(word) && /^[\w@%+=:,./-]+$/.test(each));
  await print(usable.map((each) => `${flag && `${flag}=`}${each}\n`).join(''));
}

function readTyped(program: Command, words: string[]): Typed {
  const typed: Typed = { command: program, operands: [], values: new Map() };
  // The global flags are known wherever they stand, as they are to `get`.
  const globals =
    subcommandOf(program, 'get')?.options.filter((option) => ['namespace', 'bundle'].includes(option.name())) ?? [];
  for (const word of withKubectlHabits(program, words)) {
    const { command, pending } = typed;
    const subcommand = typed.operands.length === 0 && subcommandOf(command, word);
    typed.pending = undefined;
    if (pending) typed.values.set(pending.name(), word);
    else if (word.startsWith('-'))
      typed.pending = [...command.options, ...globals].find(
        (each) => each.required && [each.short, each.long].includes(word),
      );
    else if (subcommand) typed.command = subcommand;
    else typed.operands.push(word);
  }
  return typed;
}

async function candidatesFor(typed: Typed, word: string): Promise<string[]> {
  const { command, operands, pending } = typed;
  const help = command.createHelp();
  if (pending) {
    const fixed = FIXED_VALUES[`${command.name()} ${pending.name()}`] ?? FIXED_VALUES[pending.name()];
    return pending.argChoices ?? fixed?.() ?? lookUp(VALUES[pending.name()], typed, word);
  }
  if (word.startsWith('-')) return help.visibleOptions(command).flatMap(({ long }) => long ?? []);
  if (command.commands.length > 0) return help.visibleCommands(command).map((each) => each.name());
  const choices = command.registeredArguments[operands.length]?.argChoices;
  return choices ?? lookUp(OPERANDS[command.name()] ?? OPERANDS[command.parent?.name() ?? ''], typed, word);
}

async function lookUp(
  lookup: Lookup | undefined,
  { command, operands, values }: Typed,
  word: string,
): Promise<string[]> {
  // Names come from the bundle in use, so they are offered only to commands that read it. `analyze --node` does not.
  if (!lookup || (command.parent && !command.options.some(({ long }) => long === '--bundle'))) return [];
  const flags = { bundle: values.get('bundle')?.replace(/^~(?=\/)/, homedir()), namespace: values.get('namespace') };
  const { bundle, namespace = bundle.defaultNamespace() } = await openSession(flags, () => {});
  return lookup({ bundle, namespace }, operands, word);
}
