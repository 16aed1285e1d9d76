import { Option, type Command } from 'commander';
import type { CollectFlags } from '../actions/collect.ts';
import { liveOptions, withExamples } from '../options.ts';

export function addCollectCommand(program: Command): void {
  const command = program
    .command('collect')
    .description('read a running cluster into an archive that every other command takes')
    .option('--output <file>', 'the archive to write, a tar.gz')
    .option('-n, --namespace <name>', "only this namespace, the platform's own, and what has no namespace")
    .option('--redact', 'also give names and addresses stand-ins, as the redact command does')
    .addOption(
      new Option('--redact-map <file>', 'redact, and write what each stand-in stands for').implies({ redact: true }),
    )
    .option('--print-roles', 'print the ClusterRoles that it needs, and read nothing')
    .action(async (flags: CollectFlags) => (await import('../actions/collect.ts')).runCollect(flags));
  for (const option of liveOptions()) command.addOption(option);
  withExamples(
    command,
    'faultline collect --output cluster.tar.gz',
    'faultline collect --context prod -n shop --redact --output shop.tar.gz',
  );
}
