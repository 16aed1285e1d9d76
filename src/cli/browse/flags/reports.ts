import { Option, type Command } from 'commander';
import type { CertificateOptions } from '../../../browse/reports/certificates.ts';
import type { EtcdView } from '../../../browse/reports/etcd.ts';
import type { ListingOptions } from '../../../browse/reports/listing.ts';
import type { BackendOptions, OvnView } from '../../../browse/reports/networking.ts';
import type { AlertOptions } from '../../../browse/reports/prometheus.ts';
import type { UpgradeOptions } from '../../../browse/reports/upgrade.ts';
import { UsageError } from '../../../model/errors.ts';
import { durationArgument, withExamples } from '../../options.ts';
import type { BundleFlags } from '../session.ts';
import { addNodeLogCommand } from './logs.ts';
import {
  allNamespacesOption,
  answer,
  bundleCommand,
  listArgument,
  noHeadersOption,
  outputOption,
  selectorOption,
} from './shared.ts';

const load = (): Promise<typeof import('../../../browse/reports/index.ts')> =>
  import('../../../browse/reports/index.ts');

export function addReportCommands(program: Command): void {
  addEtcdCommands(program);
  withExamples(
    addAlertCommand(program, 'alerts'),
    'faultline alerts -s firing',
    'faultline alerts --instances -o wide',
  );
  addPrometheusCommands(program);
  addMachineConfigCommands(program);
  addCertificateCommands(program);
  addNetworkCommands(program);
  addAdminCommands(program);
  addCephCommands(program);
}

function addEtcdCommands(program: Command): void {
  const etcd = program.command('etcd').alias('etcdctl').description("etcd's status, health, members and alarms");
  const add = (parent: Command, usage: string, view: EtcdView, description: string): Command =>
    bundleCommand(parent, usage, description)
      .addOption(outputOption('table', 'simple', 'json'))
      .action((...received: unknown[]) =>
        answer((received.at(-1) as Command).opts<{ output?: string }>(), async (bundle, { output }) =>
          (await load()).etcd(bundle, view, output),
        ),
      );
  // omg spells them as etcdctl does: `endpoint status`, `member list`, `alarm list`.
  for (const parent of [etcd, etcd.command('endpoint', { hidden: true })]) {
    add(parent, 'status', 'status', "each endpoint's leader, database size and Raft position");
    add(parent, 'health', 'health', 'whether each endpoint answered');
  }
  add(etcd, 'members [list]', 'members', 'the member list').aliases(['member', 'memberlist', 'member-list']);
  add(etcd, 'alarm [list]', 'alarm', 'the alarms that were raised').aliases(['alarms', 'alarm-list']);
  withExamples(etcd, 'faultline etcd status');
}

function addAlertCommand(parent: Command, name: string): Command {
  return bundleCommand(parent, `${name} [rules...]`, 'alerting rules and their state at the gathering')
    .option('-s, --state <states>', 'firing, pending or inactive', listArgument)
    .option('-g, --group <groups>', 'only these rule groups', listArgument)
    .option('--instances', 'a row for each alert, with its labels')
    .addOption(outputOption('wide', 'json', 'yaml'))
    .addOption(noHeadersOption())
    .action((rules: string[], flags: AlertOptions) =>
      answer(flags, async (bundle, options) => (await load()).alerts(bundle, rules, options)),
    );
}

function addPrometheusCommands(program: Command): void {
  const prometheus = program
    .command('prometheus')
    .alias('prom')
    .description('alerting rules, rule groups and scrape targets');
  addAlertCommand(prometheus, 'alertrule').aliases(['alertrules', 'rule', 'rules']);
  bundleCommand(prometheus, 'alertgroup [groups...]', 'rule groups')
    .aliases(['alertgroups', 'group', 'groups'])
    .option('-f, --filename <file>', 'only the groups of this rule file')
    .addOption(outputOption('json', 'yaml'))
    .action((groups: string[], flags: ListingOptions) =>
      answer(flags, async (bundle, options) => (await load()).alertGroups(bundle, groups, options)),
    );
  bundleCommand(prometheus, 'target', 'scrape targets and their health')
    .alias('targets')
    .option('-i, --instance <pod>', 'the Prometheus pod', 'prometheus-k8s-0')
    .addOption(outputOption('json', 'yaml'))
    .action((flags: { instance: string }) =>
      answer(flags, async (bundle, options) => (await load()).scrapeTargets(bundle, options)),
    );
  withExamples(prometheus, 'faultline prometheus target');
}

function addMachineConfigCommands(program: Command): void {
  const parent = program.command('machine-config').description('extract or compare the files in MachineConfigs');
  bundleCommand(parent, 'extract [names...]', 'decode their files, units and users to disk')
    .option('--all', 'every MachineConfig')
    .option('--to <folder>', 'where to write', 'extracted-machine-configs')
    .action((names: string[], flags: { all?: boolean; to: string }) => {
      if (names.length > 0 === !!flags.all)
        throw new UsageError('name the MachineConfigs to extract, or else give --all.');
      return answer(flags, async (bundle) => (await load()).extractMachineConfigs(bundle, names, flags.to));
    });
  const compare = (before: string, after: string, flags: { showContents?: boolean }): Promise<void> =>
    answer(flags, async (bundle) =>
      (await load()).compareMachineConfigs(bundle, [before, after], !!flags.showContents),
    );
  bundleCommand(parent, 'compare <before> <after>', 'list what differs')
    .option('--show-contents', 'as a unified diff')
    .action(compare);
  bundleCommand(parent, 'diff <before> <after>', 'show what differs, as a unified diff').action(
    (before: string, after: string, flags: BundleFlags) => compare(before, after, { ...flags, showContents: true }),
  );
  withExamples(
    parent,
    'faultline machine-config extract 01-worker-kubelet',
    'faultline machine-config diff 01-master-kubelet 01-worker-kubelet',
  );
}

function addCertificateCommands(program: Command): void {
  const certs = program.command('certs').description('certificates, and how long each had left at the gathering');
  bundleCommand(certs, 'inspect [type] [names...]', 'those in config maps, secrets and signing requests')
    .addOption(allNamespacesOption())
    .addOption(selectorOption())
    .option(
      '--expiring <duration>',
      'only those that had expired or would within this time, such as 30d',
      durationArgument,
    )
    .option('--list-non-certs', 'also list objects that hold none')
    .option('--show-parse-failure', 'warn of each object that holds none')
    .addOption(outputOption('wide', 'json', 'yaml'))
    .addOption(noHeadersOption())
    .action((_type, _names, flags: CertificateOptions, { args }: Command) =>
      answer(flags, async (bundle, options) => (await load()).certificates(bundle, args, options)),
    );
  withExamples(
    certs,
    'faultline certs inspect -A --expiring 30d',
    'faultline certs inspect secret/router-certs-default -n openshift-ingress -o wide',
  );
}

function addNetworkCommands(program: Command): void {
  const ovn = program
    .command('ovn')
    .aliases(['ovn-kubernetes', 'ovnk'])
    .description("OVN-Kubernetes' addresses and ids for each node");
  const add = (view: OvnView, alias: string, description: string): Command =>
    bundleCommand(ovn, view, description)
      .alias(alias)
      .addOption(outputOption('wide'))
      .action((flags: ListingOptions) =>
        answer(flags, async (bundle, options) => (await load()).ovn(bundle, view, options)),
      );
  add('subnets', 'subnet', 'pod subnets and router addresses');
  add('hostnetinfo', 'hostnetwork', 'host addresses and gateways');
  add('extrainfo', 'node-extrainfo', 'node and chassis ids, and zones');
  withExamples(ovn, 'faultline ovn subnets');

  const haproxy = program.command('haproxy').description("the routers' configuration");
  bundleCommand(haproxy, 'backends', 'the routes that they serve')
    .option('--include-openshift', 'also those in openshift-* namespaces')
    .addOption(outputOption('wide', 'json', 'yaml'))
    // Only -n narrows it, not the current project.
    .action((flags: BackendOptions) => answer(flags, async (bundle) => (await load()).haproxyBackends(bundle, flags)));
  withExamples(haproxy, 'faultline haproxy backends --include-openshift');
}

function addAdminCommands(program: Command): void {
  const adm = program.command('adm').alias('admin').description('`oc adm upgrade` and `oc adm node-logs`');
  bundleCommand(adm, 'upgrade [recommend]', 'the update channel, and the updates on offer')
    .option('--include-not-recommended', 'also updates with known issues')
    .option('--show-outdated-releases', 'with recommend, all releases and not the two newest of each minor version')
    .addOption(new Option('--quiet', 'has no effect').hideHelp())
    .action((word: string | undefined, flags: UpgradeOptions & { showOutdatedReleases?: boolean }) => {
      if (word !== undefined && word !== 'recommend')
        throw new UsageError(`\`adm upgrade ${word}\` needs a live cluster.`);
      const newestOnly = word === 'recommend' && !flags.showOutdatedReleases;
      return answer({ ...flags, newestOnly }, async (bundle, options) => (await load()).upgradeStatus(bundle, options));
    });
  addNodeLogCommand(adm);
  withExamples(adm, 'faultline adm upgrade --include-not-recommended');
}

function addCephCommands(program: Command): void {
  for (const tool of ['ceph', 'ceph-volume', 'rados', 'rbd', 'radosgw-admin']) {
    const command = program
      .command(`${tool} [words...]`, { hidden: tool !== 'ceph' })
      .description('stored Ceph output; likewise rados, rbd, ceph-volume, radosgw-admin')
      .option('--bundle <path>', 'read this bundle, not the one in use')
      .allowUnknownOption()
      .action((words: string[], flags: BundleFlags) =>
        answer(flags, async (bundle) => (await load()).cephOutput(bundle, [tool, ...words])),
      );
    withExamples(command, 'faultline ceph status', 'faultline ceph osd tree --format json');
  }
}
