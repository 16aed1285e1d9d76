import { Option, type Command } from 'commander';
import type { ApiResourceOptions } from '../../../browse/reports/api-resources.ts';
import type { DescribeOptions } from '../../../browse/verbs/describe.ts';
import type { EventOptions } from '../../../browse/verbs/events.ts';
import type { GetOptions } from '../../../browse/verbs/get.ts';
import { withExamples } from '../../options.ts';
import {
  allNamespacesOption,
  answer,
  bundleCommand,
  listArgument,
  noHeadersOption,
  outputOption,
  selectorOption,
} from './shared.ts';

export function addGetCommand(parent: Command): void {
  const command = bundleCommand(parent, 'get [type] [names...]', 'list objects, as `oc get` does')
    .addOption(allNamespacesOption())
    .addOption(selectorOption())
    .option('--field-selector <fields>', "such as 'status.phase!=Running,spec.nodeName=worker-0'")
    .option(
      '-o, --output <format>',
      'wide, name, json, yaml, jsonpath=…, jsonpath-as-json=…, custom-columns=… or go-template=…',
    )
    .option('--template <template>', 'the template, for -o jsonpath or -o go-template')
    .option('--sort-by <path>', 'sort by a field, such as .metadata.creationTimestamp')
    .option('-L, --label-columns <keys>', 'show these labels as columns', listArgument)
    .option('--show-labels', 'show all labels as the last column')
    .option('--show-kind', 'put the kind before each name')
    .option('--show-managed-fields', 'keep managedFields in JSON and YAML')
    .option('--ignore-not-found', 'say nothing of what is not there, and succeed')
    .addOption(noHeadersOption())
    .action((_type, _names, { template, ...flags }: GetOptions & { template?: string }, { args }: Command) => {
      const output = template === undefined ? flags.output : `${flags.output ?? 'go-template'}=${template}`;
      return answer({ ...flags, output }, async (bundle, options) =>
        (await import('../session.ts')).get(bundle, args, options),
      );
    });
  withExamples(
    command,
    'faultline get co',
    'faultline get pods -A -o wide --field-selector status.phase!=Running',
    'faultline get svc,ep -n openshift-ingress',
    "faultline get nodes -o jsonpath='{.items[*].metadata.name}'",
  );
}

export function addDescribeCommand(parent: Command): void {
  const command = bundleCommand(parent, 'describe [type] [names...]', 'show objects in full, with their events')
    .addOption(allNamespacesOption())
    .addOption(selectorOption())
    .addOption(new Option('--show-events', 'the default').hideHelp())
    .option('--no-show-events', 'leave the events out')
    .action((_type, _names, flags: DescribeOptions, { args }: Command) =>
      answer(flags, async (bundle, options) =>
        (await import('../../../browse/index.ts')).describe(bundle, args, options),
      ),
    );
  withExamples(
    command,
    'faultline describe node worker-0',
    'faultline describe co/etcd',
    'faultline describe pod router -n openshift-ingress',
  );
}

export function addEventsCommand(parent: Command): void {
  const command = bundleCommand(parent, 'events', 'list events, oldest first')
    .addOption(allNamespacesOption())
    .option('--for <type/name>', 'only the events of this object')
    .option('--types <types>', 'Normal, Warning or both', listArgument)
    .option('-o, --output <format>', 'wide adds the first and last time and the count; otherwise as for get')
    .addOption(noHeadersOption())
    .action((flags: EventOptions) =>
      answer(flags, async (bundle, options) => (await import('../session.ts')).events(bundle, options)),
    );
  withExamples(command, 'faultline events -A --types Warning', 'faultline events --for node/worker-0 -o wide');
}

export function addApiResourcesCommand(parent: Command): void {
  const command = bundleCommand(parent, 'api-resources', 'list the kinds that were gathered')
    .option('--all', 'also the kinds that are known but were not gathered')
    .option('--api-group <group>', 'only this API group')
    .option('--namespaced', 'only kinds that live in namespaces')
    .option('--no-namespaced', 'only cluster-wide kinds')
    .addOption(outputOption('wide', 'name'))
    .addOption(noHeadersOption())
    .action((flags: ApiResourceOptions) =>
      answer(flags, async (bundle, options) =>
        (await import('../../../browse/index.ts')).apiResources(bundle, options),
      ),
    );
  withExamples(command, 'faultline api-resources --api-group machine.openshift.io');
}
