// Real ClickHouse servers on loopback, each with its own configuration and data in a temporary folder.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tempFolder } from '../support/files.ts';
import { findProgram } from '../support/programs.ts';

export const PASSWORD = 'p@ss:w/ord';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

const configuration = (port: number) => `<yandex>
  <logger><level>warning</level><errorlog>errors.log</errorlog></logger>
  <listen_host>127.0.0.1</listen_host>
  <http_port>${port}</http_port>
  <path>./data/</path>
  <timezone>UTC</timezone>
  <mark_cache_size>67108864</mark_cache_size>
  <users_config>users.xml</users_config>
</yandex>`;

const user = (name: string, password: string) =>
  `<${name}><password>${password}</password><networks><ip>127.0.0.1</ip></networks>
   <profile>default</profile><quota>default</quota></${name}>`;

const USERS = `<yandex>
  <profiles><default><background_pool_size>2</background_pool_size></default></profiles>
  <users>${user('default', '')}${user('triage', PASSWORD)}</users>
  <quotas><default></default></quotas>
</yandex>`;

interface Server {
  host: string;
  sql: (query: string) => Promise<string>;
  stop: () => Promise<void>;
}

export async function startServer(triesLeft = 3): Promise<Server> {
  const port = await freePort();
  const folder = tempFolder({ 'config.xml': configuration(port), 'users.xml': USERS });
  const child = spawn(findProgram('clickhouse-server')!, [`--config-file=${join(folder, 'config.xml')}`], {
    cwd: folder,
    stdio: 'ignore',
  });
  const exited = once(child, 'exit');
  const host = `127.0.0.1:${port}`;
  const sql = async (query: string) =>
    (
      await fetch(`http://${host}/`, {
        method: 'POST',
        body: query,
        headers: { connection: 'close' },
        signal: AbortSignal.timeout(60_000),
      })
    ).text();
  while ((await sql('SELECT 1').catch(() => '')) !== '1\n') {
    if (child.exitCode !== null || child.signalCode !== null) {
      // The port was free when it was chosen, but any process may have taken it since.
      if (triesLeft > 1) return startServer(triesLeft - 1);
      throw new Error(`ClickHouse did not start: ${readFileSync(join(folder, 'errors.log'), 'utf8')}`);
    }
    await sleep(100);
  }
  const stop = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  return { host, sql, stop };
}

export async function startCluster() {
  const shards = [await startServer(), await startServer()];
  let databases = 0;
  return {
    shards,
    /** The address of a store that does not exist yet. */
    newStore: () => `clickhouse://${shards.map(({ host }) => host).join(',')}/fleet${++databases}`,
    stop: () => Promise.all(shards.map((shard) => shard.stop())),
  };
}
