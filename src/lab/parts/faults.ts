import { words, type Host, type LabDaemon } from './host.ts';
import { linkOf, WORK, type Lab } from './lab.ts';
import { waitFor } from './wait.ts';

type Undo = () => Promise<unknown>;

/** Makes a host silently drop the arriving packets that an nftables expression matches. */
export async function dropIncoming(host: Host, match: string): Promise<void> {
  const table = `table inet lab { chain input { type filter hook input priority 0; ${match} drop; }; }`;
  await host.run(words`nft ${table}`);
}

/** Stops all traffic between one host and some others. Everybody else still reaches both sides. */
export async function partition(host: Host, others: Host[]): Promise<void> {
  await Promise.all([
    dropIncoming(host, `ip saddr { ${others.map(({ address }) => address).join(', ')} }`),
    ...others.map((other) => dropIncoming(other, `ip saddr ${host.address}`)),
  ]);
}

/** Takes a host off the network. Its peers get silence, where a dead process would refuse them. */
export async function unplug(lab: Lab, host: Host): Promise<Undo> {
  await lab.hub.run(words`ip link set ${linkOf(host)} nomaster`);
  return () => lab.hub.run(words`ip link set ${linkOf(host)} master br0`);
}

export function slowDisk(lab: Lab, daemon: LabDaemon, delayMs: number): Promise<Undo> {
  return delayCalls(lab, daemon, 'fsync,fdatasync', delayMs, ['--follow-forks']);
}

/**
 * Stops a daemon's main thread at its next read from a socket. SIGSTOP would nearly always land inside poll(), where
 * time counts as idle and an Open vSwitch daemon has nothing to report.
 */
export function freeze(lab: Lab, daemon: LabDaemon): Promise<Undo> {
  return delayCalls(lab, daemon, 'recvfrom,recvmsg', 1_800_000, []);
}

async function delayCalls(lab: Lab, daemon: LabDaemon, calls: string, delayMs: number, flags: string[]): Promise<Undo> {
  const tracer = lab.hub.start(
    words`strace ${flags} -o /dev/null -p ${daemon.pid} -e trace=${calls} -e inject=${calls}:delay_exit=${delayMs * 1000}`,
    `${WORK}/strace-${daemon.pid}.log`,
  );
  await waitFor('strace to attach', () => tracer.log().includes('attached'));
  return () => tracer.kill();
}
