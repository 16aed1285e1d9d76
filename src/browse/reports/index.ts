// One module for all of these rarer commands keeps the code that they share with `get` in few files.
export * from '../index.ts';
export { cephOutput } from './ceph.ts';
export { certificates } from './certificates.ts';
export { etcd } from './etcd.ts';
export { compareMachineConfigs, extractMachineConfigs } from './machine-config.ts';
export { haproxyBackends, ovn } from './networking.ts';
export { alertGroups, alerts, scrapeTargets } from './prometheus.ts';
export { upgradeStatus } from './upgrade.ts';
