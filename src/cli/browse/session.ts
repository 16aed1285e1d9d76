import type { LongReply, Reply } from '../../browse/reply.ts';
import type { Bundle } from '../../browse/store/bundle.ts';
import { openBundle } from '../../browse/store/open.ts';
import { contextCalled, loadContexts, xdgFolders, type Context, type Folders } from '../../browse/store/saved.ts';
import type { Problem } from '../../model/evidence.ts';
import type { Limits } from '../../model/limits.ts';
import { printable } from '../../model/words.ts';
import { print, warn } from '../output.ts';
import { startProgress } from '../progress.ts';

// `get` and `events` load with the session, since each further chunk would delay them by a millisecond or two.
export { events } from '../../browse/verbs/events.ts';
export { get } from '../../browse/verbs/get.ts';

interface Session {
  bundle: Bundle;
  inputs: string[];
  /** From `-n`, the environment or the saved project; undefined leaves it to the bundle. */
  namespace: string | undefined;
  /** Undefined where a flag or the environment names the bundle. */
  context: Context | undefined;
}

export function userFolders(): Folders {
  return xdgFolders(process.env);
}

function warnOf({ file, reason }: Problem): void {
  warn(`warning: ${file}: ${reason}`);
}

export async function openInputs(
  inputs: string[],
  limits: Limits | undefined,
  { onProblem = warnOf, retries = false } = {},
): Promise<Bundle> {
  const progress = startProgress();
  const onProgress = (done: number, total: number | undefined): void =>
    progress.update('reading the bundle', done, total);
  try {
    return await openBundle(inputs, { cache: userFolders().cache, limits, retries, onProblem, onProgress });
  } finally {
    progress.clear();
  }
}

export async function openSession(flags: BundleFlags, onProblem = warnOf): Promise<Session> {
  const named = flags.bundle || process.env.FAULTLINE_BUNDLE;
  const saved = named ? undefined : loadContexts(userFolders());
  const context = saved && contextCalled(saved, saved.current);
  const inputs = named ? [named] : (context?.inputs ?? []);
  const namespace = flags.namespace || process.env.FAULTLINE_NAMESPACE || context?.project || undefined;
  return { bundle: await openInputs(inputs, flags.limit, { onProblem }), inputs, namespace, context };
}

export async function show({ text, notes = [], errors = [] }: Reply | LongReply): Promise<void> {
  // Scripts match these as `oc` words them, so they get no prefix.
  for (const line of [...notes, ...errors]) process.stderr.write(`${printable(line)}\n`);
  if (errors.length > 0) process.exitCode = 2;
  // Logs and templates reach a pipe as they are; only a terminal would obey what is in them.
  for await (const chunk of typeof text === 'string' ? [text] : text)
    await print(process.stdout.isTTY ? printable(chunk) : chunk);
}

export interface BundleFlags {
  bundle?: string;
  namespace?: string;
  limit?: Limits;
}
