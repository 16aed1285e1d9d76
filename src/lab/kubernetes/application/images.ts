import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { words } from '../../parts/host.ts';
import type { LabCluster } from '../cluster/cluster.ts';
import { pushImage, REGISTRIES, type Image } from '../cluster/registry.ts';
import type { Runtime, Shape } from './shape.ts';
import { ARCHIVER_LOOP, clientLoop, JAVA_SERVICE, NODE_SERVICE, POSTGRES_ENTRY, PYTHON_SERVICE } from './sources.ts';

/** Every image has them all. */
export const TAGS = ['2.3.0', '2.3.1', '2.4.0', '2.4.1'] as const;
/** A web server for sidecars and agents: its arguments are `-p PORT`. */
export const AGENT = 'metrics-agent';

export function imageOf({ namespace }: Shape, name: string, tag: string = TAGS[0], registry = REGISTRIES.open): string {
  return `${registry}/${namespace}/${name}:${tag}`;
}

export async function pushImages(cluster: LabCluster, shape: Shape): Promise<void> {
  await cluster.control.host.run(
    words`javac -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData ${cluster.write('java/Service.java', JAVA_SERVICE)}`,
  );
  const script = (text: string): Pick<Image, 'command' | 'files'> => ({
    command: ['sh', '/app/run'],
    files: { 'app/run': text },
  });
  const contents: Record<Runtime, Pick<Image, 'command' | 'files'>> = {
    node: { command: ['node', '/app/server.js'], files: { 'app/server.js': NODE_SERVICE } },
    python: { command: ['python3', '-u', '/app/server.py'], files: { 'app/server.py': PYTHON_SERVICE } },
    java: {
      command: words`java -Xmx128m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Dsun.net.inetaddr.ttl=5 -cp /app:/usr/share/java/postgresql.jar Service`,
      files: { 'app/Service.class': readFileSync(join(cluster.folder, 'java/Service.class')) },
    },
    nginx: {
      command: ['nginx', '-c', '/etc/nginx/nginx.conf'],
      files: { 'var/lib/nginx/.keep': '', 'var/log/nginx/.keep': '' },
    },
    postgres: script(POSTGRES_ENTRY),
    redis: { command: ['redis-server', '--protected-mode', 'no', '--save', '', '--hz', '1'] },
    curl: script(clientLoop('curl --silent --show-error --fail --max-time 15')),
    wget: script(clientLoop('timeout 15 /busybox wget -q -O /dev/null')),
    shell: script(ARCHIVER_LOOP),
  };
  const agent = script('trap "exit 0" TERM\necho "serving metrics: $*"\n/busybox httpd -f -h /tmp "$@" & wait $!\n');
  const images = [
    ...shape.workloads.map(({ name, runtime }) => ({ name, ...contents[runtime] })),
    { name: AGENT, ...agent },
  ];
  for (const image of images)
    await pushImage(cluster, { ...image, name: `${shape.namespace}/${image.name}`, tags: [...TAGS] });
}
