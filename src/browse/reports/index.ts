// The rarer commands load through this one module. An entry for each would split the code that `get` needs into more
// chunks, and slow its start.
export * from '../index.ts';
export { cephOutput } from './ceph.ts';
export { certificates } from './certificates.ts';
export { etcd } from './etcd.ts';
export { compareMachineConfigs, extractMachineConfigs } from './machine-config.ts';
export { haproxyBackends, ovn } from './networking.ts';
export { alertGroups, alerts, scrapeTargets } from './prometheus.ts';
export { upgradeStatus } from './upgrade.ts';
