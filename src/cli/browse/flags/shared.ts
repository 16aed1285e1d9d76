// Every command loads the files in this folder, so they only declare flags.
import { Option, type Command } from 'commander';
import type { LongReply, Reply } from '../../../browse/reply.ts';
import type { Bundle } from '../../../browse/store/bundle.ts';
import { limitOption } from '../../options.ts';
import type { BundleFlags } from '../session.ts';

/** A command that reads the bundle in use. */
export function bundleCommand(parent: Command, usage: string, description: string): Command {
  return parent
    .command(usage)
    .description(description)
    .option('-n, --namespace <name>', 'the namespace, in place of the current project')
    .option('--bundle <path>', 'read this bundle, not the one in use (also FAULTLINE_BUNDLE)')
    .addOption(limitOption());
}

/** Opens the bundle, gives it to `work` with the flags and the settled namespace, and prints the reply. */
export async function answer<Flags extends object>(
  flags: Flags & BundleFlags,
  work: (bundle: Bundle, options: Flags & BundleFlags) => Reply | LongReply | Promise<Reply | LongReply>,
): Promise<void> {
  const { openSession, show } = await import('../session.ts');
  const { bundle, namespace } = await openSession(flags);
  await show(await work(bundle, { ...flags, namespace }));
}

export function outputOption(...formats: string[]): Option {
  return new Option('-o, --output <format>', 'output format').choices(formats);
}

export function allNamespacesOption(): Option {
  return new Option('-A, --all-namespaces', 'look in every namespace');
}

export function selectorOption(): Option {
  return new Option('-l, --selector <labels>', "label selector, such as 'app=web,tier in (a,b)'");
}

export function noHeadersOption(): Option {
  // Commander would take `--no-headers` for the negation of a `--headers`.
  return Object.assign(new Option('--no-headers', 'leave the header line out'), { negate: false });
}

/** Takes `a,b`, and may be repeated. */
export function listArgument(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').filter(Boolean)];
}
