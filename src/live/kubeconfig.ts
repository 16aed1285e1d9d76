// Finds the cluster and the user as kubectl does. The official client reads the entries and sets up TLS and proxies.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import type { Cluster, User } from '@kubernetes/client-node/dist/config_types.js';
import { load, YAMLException } from 'js-yaml';
import { causeOf } from '../bundle/disk.ts';
import { proxyFor } from '../bundle/remote/proxy.ts';
import { decodeText } from '../formats/text.ts';
import { UsageError } from '../model/errors.ts';
import { arrayAt, isObject, objectAt, stringAt, valueAt, type Json } from '../model/json.ts';
import { formatDuration, minutes } from '../model/time.ts';

export interface ClusterChoice {
  kubeconfig?: string;
  context?: string;
  /** The user to impersonate. */
  as?: string;
  insecureSkipTlsVerify?: boolean;
}

export interface Connection {
  server: URL;
  context: string;
  /** The context's own namespace. */
  namespace?: string;
  proxy?: URL;
  /** The agent and the credentials for each request. */
  options: RequestOptions;
}

export async function connect(choice: ClusterChoice): Promise<Connection> {
  const { config, files } = findConfig(choice);
  const name = choice.context ?? config.currentContext;
  const context = config.getContextObject(name);
  if (!context) {
    const lack = name ? `there is no context "${name}"` : 'no context is current';
    const known = config.contexts.map((each) => each.name).join(', ');
    throw new UsageError(`${files}: ${lack}. ${known ? `Give --context one of: ${known}.` : 'Log in first.'}`);
  }
  const cluster = config.getCluster(context.cluster);
  if (!cluster) throw new UsageError(`${files}: the context "${name}" names a cluster that has no server there.`);
  const user = config.getUser(context.user) ?? { name: 'anonymous' };
  try {
    const server = new URL(cluster.server.includes('://') ? cluster.server : `https://${cluster.server}`);
    const proxyUrl = cluster.proxyUrl || proxyFor(server);
    const isPlain = server.protocol === 'http:';
    // As with kubectl, credentials are sent over TLS only.
    const fromPlugin = user.exec && !user.token && !isPlain && (await runCredentialPlugin(user.exec as Json, cluster));
    const skipTLSVerify = cluster.skipTLSVerify || choice.insecureSkipTlsVerify === true || isPlain;
    const impersonateUser = choice.as ?? user.impersonateUser;
    const chosen = new KubeConfig();
    chosen.loadFromClusterAndUser(
      { ...cluster, server: server.href, proxyUrl, skipTLSVerify },
      isPlain ? { name: user.name, impersonateUser } : { ...user, impersonateUser, exec: undefined, ...fromPlugin },
    );
    const options: RequestOptions = {};
    await chosen.applyToHTTPSOptions(options);
    // A token's file usually ends in a line feed.
    const headers = options.headers as Record<string, string>;
    if (headers.Authorization) headers.Authorization = headers.Authorization.trim();
    Object.assign(options.agent!, { keepAlive: true });
    const proxy = proxyUrl ? new URL(proxyUrl) : undefined;
    return { server, context: name, namespace: context.namespace?.trim(), proxy, options };
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const { path } = error as NodeJS.ErrnoException;
    throw new UsageError(
      `${files}: the context "${name}" cannot be used (${path ? `${path}: ` : ''}${causeOf(error)}).`,
    );
  }
}

function findConfig({ kubeconfig }: ClusterChoice): { config: KubeConfig; files: string } {
  const sought = process.env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  if (sought.length === 0) sought.push(join(homedir(), '.kube', 'config'));
  const files = kubeconfig === undefined ? sought.filter((file) => existsSync(file)) : [kubeconfig];
  const config = new KubeConfig();
  if (files.length === 0) {
    if (!process.env.KUBERNETES_SERVICE_HOST) {
      throw new UsageError(`there is no kubeconfig at ${sought.join(' or ')}. Log in, or name one with --kubeconfig.`);
    }
    config.loadFromCluster();
    return { config, files: "the pod's service account" };
  }
  // Of entries with one name, the first file's is found first.
  const parts = files.map(readConfig);
  config.loadFromOptions({
    clusters: parts.flatMap(({ clusters }) => clusters),
    users: parts.flatMap(({ users }) => users),
    contexts: parts.flatMap(({ contexts }) => contexts),
    currentContext: parts.find(({ currentContext }) => currentContext)?.currentContext ?? '',
  });
  return { config, files: files.join(delimiter) };
}

function readConfig(file: string): KubeConfig {
  const folder = dirname(resolve(file));
  const content = parseConfig(file);
  for (const entry of arrayAt(content, 'users')) completeUser(entry, folder);
  const config = new KubeConfig();
  config.loadFromString(JSON.stringify(content), { onInvalidEntry: 'filter' });
  config.makePathsAbsolute(folder);
  return config;
}

function parseConfig(file: string): Json {
  let content: Json;
  try {
    content = (load(decodeText(readFileSync(file)), { json: true }) ?? {}) as Json;
  } catch (error) {
    // The parser's own message quotes the lines around the fault, which may hold a key.
    const cause = error instanceof YAMLException ? `line ${error.mark.line + 1} is not valid YAML` : causeOf(error);
    throw new UsageError(`${file}: the kubeconfig cannot be read (${cause}).`);
  }
  if (!isObject(content)) throw new UsageError(`${file}: this is not a kubeconfig.`);
  return content;
}

/** Two things that kubectl understands and the client does not: `tokenFile`, and a plugin's relative path. */
function completeUser(entry: Json, folder: string): void {
  const user = objectAt(entry, 'user');
  const tokenFile = stringAt(user, 'tokenFile');
  if (tokenFile) user['auth-provider'] = { name: 'tokenFile', config: { tokenFile: resolve(folder, tokenFile) } };
  const command = stringAt(user, 'exec', 'command');
  if (command && /[/\\]/.test(command)) objectAt(user, 'exec').command = resolve(folder, command);
}

// The client library would run a plugin without a terminal and without KUBERNETES_EXEC_INFO, so that a login's prompt
// is never seen.

const TIME_TO_LOG_IN = minutes(3);

/** Runs a kubeconfig's `exec` entry, and returns the credentials that it prints. */
async function runCredentialPlugin(exec: Json, cluster: Cluster): Promise<Partial<User>> {
  const command = stringAt(exec, 'command') ?? '';
  const failure = (what: string): UsageError => new UsageError(`the credential plugin ${command} ${what}`);
  const interactive = Boolean(process.stdin.isTTY) && stringAt(exec, 'interactiveMode') !== 'Never';
  const spec = { interactive, ...(valueAt(exec, 'provideClusterInfo') === true && { cluster: describe(cluster) }) };
  const env: NodeJS.ProcessEnv = { ...process.env };
  for (const variable of arrayAt(exec, 'env')) env[stringAt(variable, 'name') ?? ''] = stringAt(variable, 'value');
  env.KUBERNETES_EXEC_INFO = JSON.stringify({ kind: 'ExecCredential', apiVersion: stringAt(exec, 'apiVersion'), spec });

  const plugin = spawn(command, arrayAt(exec, 'args').map(String), {
    env,
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
    signal: AbortSignal.timeout(TIME_TO_LOG_IN),
  });
  const [output] = await Promise.all([text(plugin.stdout), once(plugin, 'close')]).catch((error: unknown) => {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ABORT_ERR') throw failure(`did not finish in ${formatDuration(TIME_TO_LOG_IN)}.`);
    throw failure(
      code === 'ENOENT'
        ? `is not installed. ${stringAt(exec, 'installHint') ?? ''}`.trim()
        : `cannot be run (${code}).`,
    );
  });
  if (plugin.exitCode !== 0) throw failure(`failed with status ${plugin.exitCode ?? plugin.signalCode}.`);
  const credentials = credentialsIn(output);
  if (!credentials) throw failure('printed no ExecCredential with a token or a certificate.');
  return credentials;
}

function describe({ server, caData, caFile, tlsServerName, skipTLSVerify, proxyUrl }: Cluster): object {
  return {
    server,
    'certificate-authority-data': caFile ? readFileSync(caFile, 'base64') : caData,
    'tls-server-name': tlsServerName,
    'insecure-skip-tls-verify': skipTLSVerify,
    'proxy-url': proxyUrl,
  };
}

function credentialsIn(output: string): Partial<User> | undefined {
  let status: Json | undefined;
  try {
    status = valueAt(JSON.parse(output) as Json, 'status');
  } catch {
    return undefined;
  }
  const token = stringAt(status, 'token');
  const [certData, keyData] = ['clientCertificateData', 'clientKeyData'].map((field) =>
    Buffer.from(stringAt(status, field) ?? '').toString('base64'),
  );
  if (certData) return { token, certData, keyData };
  return token ? { token } : undefined;
}
