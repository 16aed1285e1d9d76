import { createHash } from 'node:crypto';
import { copyFileSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { words } from '../../parts/host.ts';
import { ARCHITECTURE, JAVA_HOME } from '../../programs.ts';
import { CONTROL_ADDRESS, INGRESS_DOMAIN, INGRESS_SERVICE_ADDRESS, UNUSED_ADDRESS } from './addresses.ts';
import type { LabCluster } from './cluster.ts';
import { SHARED } from './machine.ts';

/** All serve the same images. The names do not say what is wrong with them. */
export const REGISTRIES = {
  open: 'registry.corp.example',
  private: 'harbor.corp.example',
  untrusted: 'artifacts.corp.example',
  throttled: 'hub.images.example',
  unreachable: 'mirror.corp.example',
  unknown: 'containers.corp.example',
};
export const PAUSE_IMAGE = `${REGISTRIES.open}/pause:3.10`;
/** Where a container finds the programs that are not under /usr. */
export const BORROWED_FOLDER = '/opt/bin';

const OCI = 'application/vnd.oci.image';
const PATH = `${BORROWED_FOLDER}:${JAVA_HOME}/bin:/usr/lib/postgresql/15/bin:/usr/sbin:/usr/bin`;
const USERS = 'root:x:0:0::/root:/bin/sh\npostgres:x:999:999::/tmp:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n';

const THROTTLED = { errors: [{ code: 'TOOMANYREQUESTS', message: 'too many requests' }] };
const FRONT = `
daemon off; master_process off; user root; pid /run/nginx.pid; error_log stderr;
events {}
http {
  access_log off;
  ssl_certificate ${SHARED}/registry.crt; ssl_certificate_key ${SHARED}/registry.key;
  ${server(REGISTRIES.open, '')}
  ${server(REGISTRIES.private, `auth_basic registry; auth_basic_user_file ${SHARED}/registry.users;`)}
  ${server(REGISTRIES.throttled, `default_type application/json; return 429 '${JSON.stringify(THROTTLED)}';`)}
  ${server(REGISTRIES.untrusted, `ssl_certificate ${SHARED}/other.crt; ssl_certificate_key ${SHARED}/other.key;`)}
}`;

function server(name: string, settings: string): string {
  return `server { listen 443 ssl; server_name ${name}; ${settings} location / { proxy_pass http://127.0.0.1:5000; proxy_buffering off; } }`;
}

/** Starts what a site offers its cluster: DNS and image registries. */
export async function startSiteServices(cluster: LabCluster): Promise<void> {
  const { control, authority } = cluster;
  const { open, throttled, untrusted, unreachable } = REGISTRIES;
  const trusted = [open, REGISTRIES.private, throttled];
  await authority.issue(
    'registry',
    `/CN=${open}`,
    trusted.map((name) => `DNS:${name}`),
  );
  await authority.selfSign('other', `/CN=${untrusted}`, [`DNS:${untrusted}`]);
  control.start(
    'dnsmasq',
    words`--no-daemon --conf-file=/dev/null --no-resolv --no-hosts --local=/#/
    --host-record=${[...trusted, untrusted].join(',')},${CONTROL_ADDRESS} --host-record=${unreachable},${UNUSED_ADDRESS}
    --address=/${INGRESS_DOMAIN}/${INGRESS_SERVICE_ADDRESS}`,
  );

  const storage = { filesystem: { rootdirectory: `${SHARED}/images` } };
  const config = {
    version: '0.1',
    storage,
    http: { addr: '127.0.0.1:5000' },
    log: { level: 'error', accesslog: { disabled: true } },
  };
  control.start('docker-registry', ['serve', cluster.write('registry.yml', config)]);
  cluster.write('registry.users', 'nobody:*\n');
  await control.shell('mkdir -p /var/lib/nginx /var/log/nginx');
  control.start('nginx', ['-c', cluster.write('registry-front.conf', FRONT)]);
  await pushImage(cluster, { name: 'pause', tags: ['3.10'], command: ['/busybox', 'sleep', 'infinity'] });
  await cluster.waitFor('the registry', () => control.host.run(words`curl --fail --cacert ca.crt https://${open}/v2/`));
}

export interface Image {
  name: string;
  tags: string[];
  command: string[];
  files?: Record<string, string | Uint8Array>;
  architecture?: string;
}

/** An image holds busybox and its own files. Its runtime comes from the machine's /usr, which the nodes lend it. */
export async function pushImage(
  cluster: LabCluster,
  { name, tags, command, files = {}, architecture = ARCHITECTURE }: Image,
): Promise<void> {
  const root = `build/${name}/${tags[0]}`;
  const all = { 'etc/passwd': USERS, 'etc/group': 'root:x:0:\npostgres:x:999:\nnogroup:x:65534:\n', ...files };
  for (const [path, content] of Object.entries(all)) cluster.write(`${root}/${path}`, content);
  copyFileSync(cluster.pathOf('busybox'), join(cluster.folder, root, 'busybox'));
  for (const link of ['bin', 'sbin', 'lib', 'lib64']) symlinkSync(`usr/${link}`, join(cluster.folder, root, link));
  await cluster.control.shell(
    `cd ${root}; mkdir -p run; chmod -R a+rX .; mkdir -m 1777 tmp; tar -cf ../${tags[0]}.tar .`,
  );

  // Written as the registry stores them, which spares a client for each push.
  const store = (path: string, content: string | Buffer): string =>
    cluster.write(`images/docker/registry/v2/${path}`, content);
  const blob = (type: string, content: Buffer | object): { mediaType: string; digest: string; size: number } => {
    const mediaType = `${OCI}.${type}`;
    const bytes = Buffer.isBuffer(content) ? content : Buffer.from(JSON.stringify({ mediaType, ...content }));
    const hash = createHash('sha256').update(bytes).digest('hex');
    store(`blobs/sha256/${hash.slice(0, 2)}/${hash}/data`, bytes);
    const index = /manifest|index/.test(type) ? '_manifests/revisions' : '_layers';
    store(`repositories/${name}/${index}/sha256/${hash}/link`, `sha256:${hash}`);
    return { mediaType, digest: `sha256:${hash}`, size: bytes.length };
  };
  const platform = { architecture, os: 'linux' };
  const layer = blob('layer.v1.tar', readFileSync(join(cluster.folder, `${root}.tar`)));
  const config = blob('config.v1+json', {
    ...platform,
    config: { Env: [`PATH=${PATH}`], Entrypoint: command },
    rootfs: { type: 'layers', diff_ids: [layer.digest] },
  });
  const image = blob('manifest.v1+json', { schemaVersion: 2, config, layers: [layer] });
  const { digest } = blob('index.v1+json', { schemaVersion: 2, manifests: [{ ...image, platform }] });
  for (const tag of tags) store(`repositories/${name}/_manifests/tags/${tag}/current/link`, digest);
}
