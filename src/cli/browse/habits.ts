// Ways of writing flags that `oc` and omc accept and commander does not.
import type { Command } from 'commander';

const LEADING_WITH_VALUE = /^(?:-n|--namespace|--bundle|--context|--kubeconfig)$/;
const LEADING_JOINED = /^(?:-n.|--namespace=|--(?:bundle|context|kubeconfig)=)/;

/**
 * Moves flags such as `-n NS` from before the command to after it; `--live` with no command means `analyze`. For a
 * command that reads a bundle, also rewrites `-o=yaml`, `--flag=true` and `--flag=false`.
 */
export function withKubectlHabits(program: Command, args: readonly string[]): string[] {
  const rest = [...args];
  const leading: string[] = [];
  const path: string[] = [];
  let command = program;
  for (let word = rest[0]; word !== undefined; word = rest[0]) {
    const next = subcommandOf(command, word);
    if (next) path.push(...rest.splice(0, 1));
    else if (command.commands.length > 0 && LEADING_WITH_VALUE.test(word) && rest.length > 1)
      leading.push(...rest.splice(0, 2));
    else if (command.commands.length > 0 && LEADING_JOINED.test(word)) leading.push(...rest.splice(0, 1));
    else break;
    command = next ?? command;
  }
  if (command === program && rest[0]?.startsWith('-') && rest.includes('--live')) {
    const word = rest.indexOf('analyze');
    path.push('analyze');
    if (word >= 0) rest.splice(word, 1);
  }
  const readsBundle = command.options.some(({ long }) => long === '--bundle');
  const words = [...leading, ...rest];
  return [...path, ...(readsBundle ? words.flatMap((word) => respell(command, word)) : words)];
}

export function subcommandOf(command: Command, word: string): Command | undefined {
  return command.commands.find((each) => each.name() === word || each.aliases().includes(word));
}

function respell({ options }: Command, word: string): string[] {
  const [, flag, value = ''] = /^(-\w|--[\w-]+)=(.*)$/s.exec(word) ?? [];
  const option = flag && options.find(({ short, long }) => flag === short || flag === long);
  if (!option) return [word];
  if (option.required) return [flag, value];
  if (value === 'true') return [flag];
  const negation = `--no-${option.name()}`;
  if (value !== 'false') return [word];
  return options.some(({ long }) => long === negation) ? [negation] : [];
}
