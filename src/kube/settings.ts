// The settings of a pod's programs (variables, arguments, mounted files), and the hosts and ports that they name.
import { entity, type Entity } from '../model/entity.ts';
import type { Evidence } from '../model/evidence.ts';
import { objectAt } from '../model/json.ts';
import type { Resource } from '../model/resource.ts';
import { ownContainersOf } from './service.ts';
import { Part, podSpecOf } from './workload.ts';

export interface Setting {
  /** The variable, flag or file. */
  name: string;
  /** It may hold a password: never quote it without `hasCredentials`. */
  value: string;
  place: 'variable' | 'argument' | 'file';
  /** In the pod spec, or in a ConfigMap. */
  at: Part;
  container?: string;
}

export interface Address {
  host: string;
  port?: number;
  scheme?: string;
  setting: Setting;
  /** Where the port stands apart from the host, as `DB_PORT` does from `DB_HOST`. */
  portSetting?: Setting;
}

type Get = (configMap: Entity) => Resource | undefined;

/** Variables, arguments and mounted ConfigMaps. Secrets are not read. */
export function settingsOf(object: Resource, get: Get): Setting[] {
  const configMap = (name: string | undefined): Resource | undefined =>
    name ? get(entity('ConfigMap', name, object.namespace)) : undefined;
  const files = podSpecOf(object)
    .parts('volumes')
    .flatMap((volume) => [volume, ...volume.parts('projected', 'sources')])
    .flatMap((source) => entriesOf(configMap(source.string('configMap', 'name')), 'file'));
  const ofContainers = ownContainersOf(object).flatMap((container) => {
    const variables = variablesOf(container, configMap);
    const all = [...variables.values(), ...argumentsOf(container, variables)];
    return all.map((setting) => ({ ...setting, container: container.string('name') }));
  });
  return [...ofContainers, ...files];
}

function entriesOf(configMap: Resource | undefined, place: Setting['place'], prefix = ''): Setting[] {
  return Object.entries(objectAt(configMap?.value, 'data')).flatMap(([key, value]) =>
    typeof value === 'object'
      ? []
      : [{ name: prefix + key, value: String(value), place, at: new Part(configMap!, ['data', key]) }],
  );
}

/** As the kubelet builds them: `envFrom` first, then `env`, the later winning. */
function variablesOf(container: Part, configMap: (name?: string) => Resource | undefined): Map<string, Setting> {
  const variables = new Map<string, Setting>();
  for (const source of container.parts('envFrom')) {
    const entries = entriesOf(configMap(source.string('configMapRef', 'name')), 'variable', source.string('prefix'));
    for (const entry of entries) variables.set(entry.name, entry);
  }
  for (const variable of container.parts('env')) {
    const name = variable.string('name') ?? '';
    const reference = variable.part('valueFrom', 'configMapKeyRef');
    const holder = configMap(reference.string('name'));
    const at = holder ? new Part(holder, ['data', reference.string('key') ?? '']) : variable.part('value');
    const value = at.string() ?? at.number()?.toString();
    if (value === undefined) variables.delete(name);
    else variables.set(name, { name, value: expand(value, variables), place: 'variable', at });
  }
  return variables;
}

const LONGEST_VALUE = 4096;

function expand(value: string, variables: ReadonlyMap<string, Setting>): string {
  const expanded = value
    .slice(0, LONGEST_VALUE)
    .replace(/\$\((\w+)\)/g, (whole, name: string) => variables.get(name)?.value ?? whole);
  return expanded.slice(0, LONGEST_VALUE);
}

function argumentsOf(container: Part, variables: ReadonlyMap<string, Setting>): Setting[] {
  const words = [...container.parts('command'), ...container.parts('args')];
  return words.map((at, index) => {
    const text = expand(at.string() ?? at.number()?.toString() ?? '', variables);
    const [, flag, value = text] = /^(--?[\w.-]+)=(.*)$/s.exec(text) ?? [];
    const before = /^--?[\w.-]+$/.exec(words[index - 1]?.string() ?? '')?.[0];
    return { name: flag ?? before ?? 'an argument', value, place: 'argument', at };
  });
}

const HOST = String.raw`(?<host>[a-zA-Z][\w.-]{0,252}|\d{1,3}(?:\.\d{1,3}){3})`;
const PORT = String.raw`(?<port>\d{2,5})`;
const END = String.raw`(?![\w.$%{(<*-])`;
const URL = /\b(?<scheme>[a-z][a-z\d+]{1,20}):\/\/\/?(?:[^\s/@"']{0,200}@)?(?<hosts>[^\s/?;"'`)\\]{1,1000})/g;
const NOT_NETWORK = /^(?:file|unix|s3a?|gs|lb|classpath|docker|oci|spiffe|sqlite\d?|secret|vault|env|k8s|wasbs?)$/;
const HOST_AND_PORT = new RegExp(`^${HOST}(?::${PORT})?$`);
const IN_TEXT = [
  // `server cart:8080;`, `bootstrap.servers=kafka:9092`, `Data Source=db,1433` and Go's `tcp(db:3306)`.
  String.raw`(?:(?:server|host|addr|address|url|endpoint|broker|_pass|target|source)s?["']?(?: ?[:=] ?| )["']?|tcp\()${HOST}[:,]${PORT}${END}`,
  // `host=db port=5432`, `Server=db;Port=5432`, and the same on two lines of YAML.
  String.raw`(?:host|server|address)["']? ?[:=] ?["']?${HOST}["']?[;,\s]{1,40}["']?[\w.]{0,60}port(?:_value)?["']? ?[:=] ?["']?${PORT}${END}`,
].map((source) => new RegExp(source, 'gi'));
const HOST_NAME = /(?:host(?:_?name)?|addr(?:ess)?|server|endpoint|url|uri|broker)s?$/i;
const NOT_CALLED =
  /passw|(?:secret|token|key|credentials?|image|version|tag)$|no_proxy|allowed|origin|listen|bind|advertis|redirect|issuer|public|external|^-*host(?:name)?$|virtual/i;
const NOT_A_HOST = /^(?:0\.0\.0\.0|true|false|none|null|off|on|yes|no|auto|default|disabled)$|REDACTED/i;
const DEFAULT_PORTS: Record<string, number> = { http: 80, https: 443, ws: 80, wss: 443 };
const LONGEST_FILE = 100_000;

export function addressesIn(settings: readonly Setting[]): Address[] {
  const byName = new Map(settings.map((each) => [`${each.container} ${each.name.toLowerCase()}`, each]));
  const withPort = (address: Address): Address => {
    const { container, name, place } = address.setting;
    const partner = place !== 'file' && HOST_NAME.test(name) && name.replace(HOST_NAME, 'port').toLowerCase();
    const portSetting = address.port === undefined && partner ? byName.get(`${container} ${partner}`) : undefined;
    if (portSetting && /^\d+$/.test(portSetting.value))
      return { ...address, port: Number(portSetting.value), portSetting };
    return { ...address, port: address.port ?? DEFAULT_PORTS[address.scheme ?? ''] };
  };
  return settings
    .filter(({ name, place, value }) => (place === 'file' ? value.length <= LONGEST_FILE : !NOT_CALLED.test(name)))
    .flatMap(addressesOf)
    .filter(({ host }) => !NOT_A_HOST.test(host))
    .map((address) => withPort({ ...address, host: address.host.toLowerCase() }));
}

function addressesOf(setting: Setting): Address[] {
  const text = setting.value.replace(/^[ \t]*(?:#|\/\/).*$/gm, '');
  const address = (groups: Record<string, string> | undefined, scheme?: string): Address[] =>
    groups?.host ? [{ host: groups.host, port: Number(groups.port) || undefined, scheme, setting }] : [];
  const listed = (hosts: string, scheme?: string): Address[] =>
    hosts.split(',').flatMap((each) => address(HOST_AND_PORT.exec(each.trim())?.groups, scheme));
  // nginx's `proxy_pass http://backend` may name a block of the same file.
  const blocks = new Set([...text.matchAll(/\bupstream +([\w.-]+)\s*\{/g)].map(([, name]) => name));
  const found = [
    ...[...text.matchAll(URL)]
      .filter(({ groups }) => !NOT_NETWORK.test(groups!.scheme!) && !blocks.has(groups!.hosts))
      .flatMap(({ groups }) => listed(groups!.hosts!, groups!.scheme)),
    ...IN_TEXT.flatMap((pattern) => [...text.matchAll(pattern)].flatMap(({ groups }) => address(groups))),
  ];
  if (found.length > 0 || setting.place === 'file' || /[=;]/.test(text)) return found;
  return listed(text.split('/', 1)[0]!).filter(({ port }) => port !== undefined || HOST_NAME.test(setting.name));
}

export function hasCredentials({ value }: Setting): boolean {
  return /@|passw|pwd|token|secret|key=|REDACTED/i.test(value);
}

/** The line that holds `text`, or the name of the object where that line may hold a password too. */
export function citeSetting(setting: Setting, text: string): Evidence {
  const { holder, path } = setting.at;
  const line = setting.place === 'file' ? holder.citeWithin(text, ...path)[0] : setting.at.cite();
  return hasCredentials({ ...setting, value: line.text }) ? holder.cite() : line;
}
