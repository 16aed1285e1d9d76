import { randomBytes } from 'node:crypto';
import type { Program } from '../programs.ts';
import type { Measurements, Objective } from '../scenario.ts';
import { BUNDLE, makeCertificate, WORK, type Lab } from './lab.ts';
import { words, type Host } from './host.ts';
import { stopwatch, waitFor } from './wait.ts';

export const PULL_PROGRAMS: Program[] = ['docker-registry', 'skopeo', 'nft', 'ping', 'openssl', 'tar'];

export const PULL_OBJECTIVE: Objective = {
  text: 'the image is pulled within 30 s',
  measurement: 'pullSeconds',
  atMost: 30,
};

const NAME = 'registry.lab.example';
const IMAGE = `docker://${NAME}:5000/shop/cart:1.0`;
// They make the certificate longer than a packet, as a real chain is.
const ALIASES = Array.from({ length: 60 }, (_, index) => `mirror-${index}.${NAME}`);
const PING_HEADER_BYTES = 28;

export interface Registry {
  server: Host;
  client: Host;
  /** Pulls once from the client, and gathers what an engineer would check next. */
  pull(): Promise<Measurements>;
}

/** A TLS registry that holds one image, and a node that has pushed it there. */
export async function startRegistry(lab: Lab): Promise<Registry> {
  lab.step('starting a registry');
  const [server, client] = await Promise.all([lab.addHost('registry'), lab.addHost('worker-0')]);
  lab.setHostsEntry(client, NAME, server.address);
  const { key, certificate, trustFolder } = await makeCertificate(lab, [NAME, ...ALIASES]);
  const config = {
    version: '0.1',
    storage: { filesystem: { rootdirectory: `${WORK}/registry/data` } },
    http: { addr: ':5000', secret: lab.random.hex(16), tls: { certificate, key } },
  };
  const configFile = lab.write(`${WORK}/registry/config.yml`, JSON.stringify(config));
  const daemon = server.start(words`docker-registry serve ${configFile}`, `${BUNDLE}/registry.log`);
  await waitFor('the registry to listen', () => daemon.log().includes('listening on'));

  // The machine's own mirrors and policy must not steer the client.
  const skopeo = ['--insecure-policy', '--tmpdir', WORK, '--registries.d', trustFolder];
  client.env.CONTAINERS_REGISTRIES_CONF = lab.write(`${WORK}/registries.conf`, '');
  lab.write(`${WORK}/layer/payload`, randomBytes(256 * 1024));
  await client.run(words`tar -czf ${WORK}/layer.tgz -C ${WORK}/layer payload`);
  await client.run(words`skopeo ${skopeo} copy --dest-cert-dir ${trustFolder} tarball:${WORK}/layer.tgz ${IMAGE}`);

  return {
    server,
    client,
    async pull() {
      lab.step('pulling the image');
      const elapsed = stopwatch();
      const copy = words`skopeo ${skopeo} copy --src-cert-dir ${trustFolder} ${IMAGE} dir:${WORK}/pulled`;
      const { ok, output } = await client.attempt(copy, 240);
      const attemptSeconds = elapsed();
      lab.write(`${BUNDLE}/skopeo.log`, output);
      lab.write(`${BUNDLE}/node-checks.txt`, await checkPath(client));
      return { pullSeconds: ok ? attemptSeconds : null, attemptSeconds };
    },
  };
}

/** Pings with a small packet and with the largest that the link allows, neither to be fragmented. */
async function checkPath(client: Host): Promise<string> {
  const link = await client.transcript(words`ip link show eth0`);
  const mtu = Number(/ mtu (\d+)/.exec(link)?.[1]);
  const pings = [500, mtu - PING_HEADER_BYTES].map((size) => words`ping -M do -c 2 -W 2 -s ${size} ${NAME}`);
  return link + (await client.transcript(...pings));
}
