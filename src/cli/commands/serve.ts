import type { Command } from 'commander';
import { UsageError } from '../../model/errors.ts';
import type { Limits } from '../../model/limits.ts';
import type { ServeOptions } from '../../server/listen.ts';
import { countArgument, limitOption, withExamples } from '../options.ts';

export function addServeCommand(program: Command): void {
  const command = program
    .command('serve')
    .description(
      "serve a bundle's report, logs and Loki API; a Kubernetes API for it; or, with no bundle, the CI store",
    )
    .argument('[bundle...]')
    .option('--kube', 'serve the bundle as a read-only Kubernetes API')
    .option('--kubeconfig <file>', 'with --kube, where to write the kubeconfig')
    .option('--store <store>', 'with no bundle, the CI store: a folder or clickhouse://…')
    .option('--host <address>', 'address to listen on', '127.0.0.1')
    .option('--port <port>', 'port to listen on; 0 takes a free one', countArgument, 8377)
    .option('--allow-host <name...>', 'further host names that requests may be addressed to')
    .addOption(limitOption())
    .action(async (bundles: string[], flags: ServeOptions & { kube?: boolean; limit?: Limits }) => {
      const options = { ...flags, limits: flags.limit };
      if (flags.kube) return (await import('../actions/serve-kube.ts')).serveKube(bundles, options);
      if (bundles.length === 0) return (await import('../actions/serve-fleet.ts')).serveFleet(options);
      if (flags.store) throw new UsageError('give either a bundle or --store, not both.');
      return (await import('../actions/serve-bundle.ts')).serveBundle(bundles, options);
    });
  withExamples(command, 'faultline serve must-gather/', 'faultline serve --kube must-gather/', 'faultline serve');
}
