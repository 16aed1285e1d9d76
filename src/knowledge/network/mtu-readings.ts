// Reads the numbers that can show an MTU fault in a paste: interface lists, settings and pings of several sizes.
import type { PastedLine } from '../../model/observation.ts';

export interface NetworkLink {
  name: string;
  mtu: number;
  line: PastedLine;
}

export interface Overlay extends NetworkLink {
  /** What its encapsulation adds to each packet. */
  overhead: number;
}

const LINK = /^\s*(?:\d+: )?(?<name>[\w.-]+)(?<peer>@\S+?)?: (?:flags=\d+)?<(?<flags>[^>]*)>\s+mtu (?<mtu>\d+)/;
const UPLINK = /^(?:eth|en[ospxP]|em\d|bond|team|br-ex$|vlan|p\dp\d|wl)/;
const OVERHEADS: [RegExp, number][] = [
  [/^ovn-k8s-mp/, 100],
  [/^(?:tun0|flannel\.\d+|vxlan\.calico)$/, 50],
  [/^wireguard\.cali$/, 60],
  [/^tunl0$/, 20],
  [/^(?:cni0|cali\w+|docker0|weave|kube-bridge|cilium_host)$/, 0],
];
const SETTING =
  /^[\s"]*(?<name>clusterNetworkMTU|Cluster Network MTU|veth_mtu|FLANNEL_MTU)"?\s*[:=]\s*"?(?<mtu>\d{3,4})\b/;

const BARE_SETTING = /^[\s"]*(?<name>mtu)"?: (?<mtu>\d{3,4})\b/;

/** The devices that are up. Of each host's uplinks only the widest counts, as the overlay may run over any of them. */
export function readLinks(lines: readonly PastedLine[]): { uplinks: NetworkLink[]; overlays: Overlay[] } {
  const widest = new Map<string, NetworkLink>();
  const overlays: Overlay[] = [];
  let host = 0;
  for (const line of lines) {
    if (!/mtu/i.test(line.text)) continue;
    const isOfNetwork = /\bget networks?(?:\.operator\S*)? cluster/.test(line.source.command ?? '');
    const setting = (SETTING.exec(line.text) ?? (isOfNetwork ? BARE_SETTING.exec(line.text) : null))?.groups;
    if (setting)
      overlays.push({
        name: setting.name!,
        mtu: Number(setting.mtu),
        overhead: setting.name === 'veth_mtu' ? 20 : 50,
        line,
      });
    const { name, peer, flags = '', mtu } = LINK.exec(line.text)?.groups ?? {};
    if (name === 'lo') host++;
    if (!name || !/\bUP\b/.test(flags) || /NO-CARRIER|state DOWN/.test(line.text)) continue;
    const link = { name, mtu: Number(mtu), line };
    const overhead =
      peer?.startsWith('@if') && name === 'eth0' ? 0 : OVERHEADS.find(([names]) => names.test(name))?.[1];
    const key = `${host}|${line.source.node}|${line.source.file}`;
    if (overhead !== undefined) overlays.push({ ...link, overhead });
    else if (UPLINK.test(name) && link.mtu > (widest.get(key)?.mtu ?? 0)) widest.set(key, link);
  }
  return { uplinks: [...widest.values()], overlays: overlays.filter(({ mtu }) => mtu < 65_000) };
}

export interface Ping {
  host: string;
  /** With its IP and ICMP headers. */
  bytes: number;
  /** `too-long`: the sender's own interface or route refused it. `too-big`: a router on the way did. */
  outcome?: 'answered' | 'lost' | 'too-long' | 'too-big';
  pathMtu?: number;
  lines: PastedLine[];
}

const PING_HEADING = /^PING (?<host>[^\s(]+).*? (?<payload>\d+)(?:\(\d+\) bytes of data| data bytes)/;
const HEADERS = 28;

export function readPings(lines: readonly PastedLine[]): Ping[] {
  const pings: Ping[] = [];
  let command: string | undefined;
  let ping: Ping | undefined;
  for (const line of lines) {
    const heading = PING_HEADING.exec(line.text)?.groups;
    if (heading) pings.push((ping = { host: heading.host!, bytes: Number(heading.payload) + HEADERS, lines: [line] }));
    else if (line.source.command !== command && (ping = pingOfCommand(line.source.command))) pings.push(ping);
    command = line.source.command;
    if (ping && !ping.outcome) noteOutcome(ping, line);
  }
  return pings;
}

/** For output that was cut down to its last lines. */
function pingOfCommand(command = ''): Ping | undefined {
  const [, options] = /\bping6? ([^|]+)/.exec(command) ?? [];
  const host = options?.split(/\s+/).findLast((word) => /[.:]|^[a-z]\S{2}/.test(word) && !word.startsWith('-'));
  if (!host) return undefined;
  return { host, bytes: Number(/-s ?(\d+)/.exec(options!)?.[1] ?? 56) + HEADERS, lines: [] };
}

function noteOutcome(ping: Ping, line: PastedLine): void {
  const [, refusal, mtu] = /(message too long|Frag needed|Packet too big)(?:.*mtu ?= ?(\d+))?/i.exec(line.text) ?? [];
  const [, received] = /packets transmitted, (\d+) (?:packets )?received/.exec(line.text) ?? [];
  if (refusal) ping.outcome = /long/.test(refusal) ? 'too-long' : 'too-big';
  else if (received) ping.outcome = received === '0' ? 'lost' : 'answered';
  else if (/^\d+ bytes from /.test(line.text)) ping.outcome = 'answered';
  else return;
  ping.pathMtu = mtu ? Number(mtu) : undefined;
  ping.lines.push(line);
}
