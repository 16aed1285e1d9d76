import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { requireContent } from '../../browse/reports/summary.ts';
import { shellWord } from '../../model/words.ts';
import { kubeApi } from '../../server/kube/api.ts';
import { writeKubeconfig } from '../../server/kube/kubeconfig.ts';
import { listen, type ServeOptions } from '../../server/listen.ts';
import { openInputs, openSession, userFolders } from '../browse/session.ts';
import { print, warn } from '../output.ts';

/** With no bundle named, serves the one in use. */
export async function serveKube(bundles: string[], options: ServeOptions): Promise<void> {
  const { bundle, inputs, namespace } =
    bundles.length > 0
      ? { bundle: await openInputs(bundles, options.limits), inputs: bundles, namespace: undefined }
      : await openSession({ limit: options.limits });
  await requireContent(bundle, inputs.join(', '));
  const server = await listen(kubeApi(bundle), options);
  const kubeconfig = resolve(
    options.kubeconfig ?? join(userFolders().cache, `kubeconfig-${new URL(server.url).port}.yaml`),
  );
  try {
    writeKubeconfig(kubeconfig, server.url, namespace ?? bundle.defaultNamespace());
  } catch (error) {
    await server.close();
    throw error;
  }
  const stop = (): void => {
    if (!options.kubeconfig) rmSync(kubeconfig, { force: true });
    void server.close();
  };
  process.once('SIGINT', stop).once('SIGTERM', stop);
  warn(`serving a read-only Kubernetes API at ${server.url} until Ctrl-C. In another shell:`);
  await print(`export KUBECONFIG=${shellWord(kubeconfig)}\n`);
}
