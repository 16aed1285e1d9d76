// A new host that the input knows only from its journal, with no Machine to stand for it.
import { ScannedResource } from '../../engine/cluster/resource.ts';
import { firstBootUnit, ignitionLine } from '../../knowledge/machine/boot-signals.ts';
import { firstBootPulls } from '../../knowledge/machine/first-boot.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Resource } from '../../model/resource.ts';

/** For each host whose first boot is logged, a Machine that has nothing but that host's name. */
export function firstBootHosts(cluster: Cluster): Resource[] {
  const logged = [
    ...cluster.observations(ignitionLine).filter(({ fields }) => fields.form !== 'server'),
    ...cluster.observations(firstBootUnit),
    ...firstBootPulls(cluster),
  ];
  const hosts = new Map<string, Resource>();
  for (const { node: name, source, first } of logged) {
    if (!name || name === 'localhost' || hosts.has(name)) continue;
    const value = { kind: 'Machine', metadata: { name }, partial: true };
    hosts.set(name, new ScannedResource([{ source, located: { value, linesAt: () => [first.evidence[0]] } }]));
  }
  return [...hosts.values()];
}
