import { words } from './host.ts';
import { WORK, type Lab } from './lab.ts';
import { waitFor } from './wait.ts';

export interface DnsServer {
  resolvConf: string;
  /** Replaces every record. Other names under cluster.local do not exist. */
  publish(records: { name: string; address: string }[]): Promise<void>;
}

/** A stand-in for the cluster's DNS, with the 5 s lifetime that OpenShift gives its answers. */
export async function startDns(lab: Lab): Promise<DnsServer> {
  const zone = lab.write(`${WORK}/zone`, '');
  const dnsmasq = lab.hub.start(
    words`dnsmasq --no-daemon --conf-file=/dev/null --no-resolv --no-hosts --addn-hosts=${zone} --local=/cluster.local/
      --local-ttl=5 --listen-address=${lab.hub.address} --bind-interfaces`,
    `${WORK}/dnsmasq.log`,
  );
  const loads = (): number => dnsmasq.log().split(`read ${zone}`).length - 1;
  await waitFor('dnsmasq to start', () => loads() > 0);
  return {
    resolvConf: lab.write(`${WORK}/resolv.conf`, `nameserver ${lab.hub.address}\n`),
    async publish(records) {
      const before = loads();
      lab.write(zone, records.map(({ name, address }) => `${address} ${name}\n`).join(''));
      dnsmasq.signal('SIGHUP');
      await waitFor('dnsmasq to load its records', () => loads() > before);
    },
  };
}
