import { requireContent, summarise } from '../../browse/reports/summary.ts';
import { namespaceAdvice } from '../../browse/select/objects.ts';
import type { Bundle } from '../../browse/store/bundle.ts';
import { absoluteInput } from '../../browse/store/open.ts';
import { contextCalled, contextFor, loadContexts, saveContexts, withCurrent } from '../../browse/store/saved.ts';
import { forgetUnpacked } from '../../browse/store/unpack-cache.ts';
import { alignRows } from '../../formats/table.ts';
import { UsageError } from '../../model/errors.ts';
import { printable } from '../../model/words.ts';
import { print, warn } from '../output.ts';
import { openInputs, openSession, userFolders, type BundleFlags } from './session.ts';

export interface UseFlags extends BundleFlags {
  id?: string;
}

export async function use(inputs: string[], { id, namespace, limit }: UseFlags): Promise<void> {
  const saved = loadContexts(userFolders());
  const chosen =
    inputs.length > 0 ? contextFor(saved, inputs.map(absoluteInput), id) : contextCalled(saved, id ?? saved.current);
  const bundle = await openInputs(chosen.inputs, limit, { retries: inputs.length > 0 });
  const label = chosen.inputs.join(', ');
  await requireContent(bundle, label);
  const context = { ...chosen, project: namespace ?? chosen.project };
  // Read again, as another shell may have saved a context while the archive was unpacked.
  saveContexts(userFolders(), withCurrent(loadContexts(userFolders()), context));
  await print(
    await summarise(bundle, {
      'Must-Gather': label,
      Context: context.id,
      Project: context.project || bundle.defaultNamespace(),
    }),
  );
  if (bundle.sources.every((source) => source.resources().length === 0))
    warn('warning: it holds no Kubernetes objects. `analyze`, `timeline` and `query` read its logs.');
  if (process.env.FAULTLINE_BUNDLE)
    warn('warning: FAULTLINE_BUNDLE is set, and is read in place of this bundle until it is unset.');
}

export async function listContexts(): Promise<void> {
  const { current, contexts } = loadContexts(userFolders());
  if (contexts.length === 0) return warn('no bundle is saved; `faultline use PATH` saves one.');
  const rows = contexts.map(({ id, inputs, project }) => [id === current ? '*' : '', id, inputs.join(','), project]);
  await print(alignRows([['CURRENT', 'ID', 'PATH', 'NAMESPACE'], ...rows]));
}

export async function forgetContexts(id: string | undefined, all = false): Promise<void> {
  const folders = userFolders();
  const saved = loadContexts(folders);
  const forgotten = all ? saved.contexts : [contextCalled(saved, id ?? saved.current)];
  const contexts = saved.contexts.filter((context) => !forgotten.includes(context));
  saveContexts(folders, {
    ...saved,
    contexts,
    current: contexts.some((each) => each.id === saved.current) ? saved.current : '',
  });
  for (const input of forgotten.flatMap(({ inputs }) => inputs)) {
    if (!contexts.some(({ inputs }) => inputs.includes(input))) forgetUnpacked(input, folders.cache);
  }
  await print(printable(forgotten.map((context) => `Forgot "${context.id}".\n`).join('')));
}

export async function project(name: string | undefined, flags: BundleFlags & { short?: boolean }): Promise<void> {
  const { bundle, inputs, context, namespace = bundle.defaultNamespace() } = await openSession(flags);
  if (name !== undefined) {
    if (!context)
      throw new UsageError('--bundle and FAULTLINE_BUNDLE save nothing. Give -n, or set FAULTLINE_NAMESPACE.');
    requireNamespace(bundle, name);
    saveContexts(userFolders(), withCurrent(loadContexts(userFolders()), { ...context, project: name }));
  }
  const sentence = `${name === undefined ? 'Using' : 'Now using'} project "${name ?? namespace}" on must-gather "${inputs.join(', ')}".`;
  await print(`${printable(flags.short ? (name ?? namespace) : sentence)}\n`);
}

function requireNamespace(bundle: Bundle, name: string): void {
  if (bundle.namespaces().includes(name)) return;
  throw new UsageError(`namespace ${name} was not gathered. ${namespaceAdvice(bundle, name)}`);
}

export async function projects(flags: BundleFlags & { short?: boolean }): Promise<void> {
  const { bundle, namespace = bundle.defaultNamespace() } = await openSession(flags);
  if (bundle.namespaces().length === 0) return warn('no namespace was gathered.');
  const line = (name: string): string => (flags.short ? `${name}\n` : `${name === namespace ? '*' : ' '} ${name}\n`);
  await print(printable(bundle.namespaces().map(line).join('')));
}

export async function configure(defaultProject: string | undefined): Promise<void> {
  const saved = loadContexts(userFolders());
  if (defaultProject !== undefined) saveContexts(userFolders(), { ...saved, defaultProject });
  await print(`Default project: ${printable(defaultProject ?? saved.defaultProject) || "each bundle's own"}\n`);
}
