// Option parsers that several commands share. Every command loads this file, so it stays light.
import { InvalidArgumentError, Option, type Command } from 'commander';
import { parseDuration, parseTime } from '../formats/time.ts';
import { DEFAULT_LIMITS, type Limits } from '../model/limits.ts';
import type { Time } from '../model/time.ts';

export function timeArgument(text: string): Time {
  const time = parseTime(text);
  if (time === undefined) throw new InvalidArgumentError('Give a UTC time such as 2024-10-24T13:05:00Z.');
  return time;
}

export function durationArgument(text: string): number {
  const duration = text === '0' ? 0 : parseDuration(text);
  if (duration === undefined) throw new InvalidArgumentError('Give a duration such as 90s, 5m, 1h30m or 30d.');
  return duration;
}

export function countArgument(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

export function formatOption(...formats: [string, ...string[]]): Option {
  return new Option('--format <format>', 'output format').choices(formats).default(formats[0]);
}

/** `--limit NAME=VALUE`, repeatable; the option's value is a whole Limits. */
export function limitOption(): Option {
  return new Option('--limit <name=value>', `change a limit: ${Object.keys(DEFAULT_LIMITS).join(', ')}`).argParser(
    (text: string, limits: Limits | undefined): Limits => {
      const [, name = '', amount, unit = ''] = /^(\w+)=(\d+)([KMGT]?)$/.exec(text) ?? [];
      if (!Object.hasOwn(DEFAULT_LIMITS, name)) {
        throw new InvalidArgumentError('Give a known limit and a number, such as lineBytes=16M.');
      }
      return { ...DEFAULT_LIMITS, ...limits, [name]: Number(amount) * 1024 ** (unit ? 'KMGT'.indexOf(unit) + 1 : 0) };
    },
  );
}

export function withExamples(command: Command, ...examples: string[]): Command {
  return command.addHelpText('after', `\nExamples:\n${examples.map((example) => `  ${example}`).join('\n')}`);
}
