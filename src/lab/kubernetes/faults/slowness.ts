// Faults that make requests slow and leave every pod ready.
import type { ResourceRequirements } from 'kubernetes-types/core/v1.js';
import { CPU_LIMIT_MILLICORES } from '../application/manifests.ts';
import { isService, type Workload } from '../application/shape.ts';
import { WORK_FILE } from '../application/sources.ts';
import { podSubnet } from '../cluster/addresses.ts';
import { refOf } from '../cluster/api.ts';
import type { Machine } from '../cluster/machine.ts';
import { USUAL_REQUESTS_A_SECOND } from '../metrics/load.ts';
import { fault, type Fault, type Injected } from './fault.ts';
import type { FaultStage } from './stage.ts';

// Not every kernel has netem. This holds each packet of netfilter's queue 0 for the milliseconds in its argument.
const DELAY_RELAY = String.raw`
import collections, select, socket, struct, sys, time
NETLINK_NETFILTER, PACKET, VERDICT, CONFIG = 12, 0x300, 0x301, 0x302
BIND, COPY_META, ACCEPT, REQUEST = 1, 1, 1, 1
link = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_NETFILTER)

def send(kind, attribute, value):
    body = bytes(4) + struct.pack('HH', 4 + len(value), attribute) + value + bytes(-len(value) % 4)
    link.send(struct.pack('IHHII', 16 + len(body), kind, REQUEST, 0, 0) + body)

send(CONFIG, 1, struct.pack('!BxH', BIND, 0))
send(CONFIG, 2, struct.pack('!IB', 0, COPY_META))
held = collections.deque()
while True:
    if select.select([link], [], [], max(0, held[0][0] - time.monotonic()) if held else None)[0]:
        message = link.recv(4096)
        # A packet's first attribute begins with its id.
        if struct.unpack_from('H', message, 4)[0] == PACKET: held.append((time.monotonic() + int(sys.argv[1]) / 1000, message[24:28]))
    while held and held[0][0] <= time.monotonic(): send(VERDICT, 2, struct.pack('!I', ACCEPT) + held.popleft()[1])
`;
const PYTHON = '/usr/bin/python3';
// The kernel grants no less than 1 ms in each period of 100.
const LEAST_MILLICORES = 10;

function slowFault(
  type: string,
  name: string,
  summary: string,
  inject: (stage: FaultStage, victim: Workload) => Promise<Omit<Injected, 'harm'>>,
): Fault {
  const injectAndWatch: Fault['inject'] = async (stage, victim) => ({
    ...(await inject(stage, victim)),
    harm: () => Promise.resolve(stage.load.slowness() !== undefined),
  });
  return fault(type, summary, injectAndWatch, { name, alone: true, monitored: true });
}

/** Resizes the running pods, as a vertical autoscaler does. */
async function lowerCpuLimit(stage: FaultStage, victim: Workload): Promise<string> {
  const { api } = stage.cluster;
  const usage = `container_cpu_usage_seconds_total{namespace="${stage.shape.namespace}",container="${victim.name}"}`;
  const now = Math.floor(Date.now() / 1000);
  const [used] = await stage.prometheus.range(`avg(rate(${usage}[30s]))`, now, now);
  if (!used) throw new Error(`Prometheus has no CPU usage of ${victim.name}`);
  const cpu = `${Math.max(LEAST_MILLICORES, Math.round(Number(used.values[0]?.[1]) * 1000 * 0.7))}m`;
  for (const pod of await stage.watch.pods(victim)) {
    const resize = (resources: ResourceRequirements): Promise<unknown> =>
      api.edit(refOf(pod), ({ spec }) => (spec.containers[0].resources = resources), 'resize');
    const { requests, limits } = pod.spec.containers[0].resources;
    await resize({ requests: { ...requests, cpu }, limits: { ...limits, cpu } });
    stage.onUndo(() => resize({ requests, limits }));
  }
  return `its pods' CPU limit was lowered to ${cpu}`;
}

async function raiseCost(stage: FaultStage, victim: Workload): Promise<string> {
  const milliseconds = Math.round((1.3 * CPU_LIMIT_MILLICORES * victim.replicas) / USUAL_REQUESTS_A_SECOND);
  await stage.exec(victim, `echo ${milliseconds} >${WORK_FILE}`, `rm -f ${WORK_FILE}`);
  return `each request began to cost ${milliseconds} ms of CPU`;
}

/** Applies an iptables action to what `source` sends, before connection tracking sees it. */
async function intercept(stage: FaultStage, node: Machine, source: string, action: string): Promise<void> {
  const rule = `PREROUTING --table raw --source ${source} ${action}`;
  await node.shell(`iptables --append ${rule}`);
  stage.onUndo(() => node.shell(`iptables --delete ${rule}`));
}

/** Long enough to double a request's time, however slow this machine is. */
function drawDelay({ random, load }: FaultStage, choices: number[]): number {
  return Math.max(random.pick(choices), Math.round(1000 * (load.usualSeconds ?? 0)));
}

async function delay(stage: FaultStage, node: Machine, sources: string[], milliseconds: number): Promise<void> {
  node.start(PYTHON, [stage.cluster.write('delay.py', DELAY_RELAY), String(milliseconds)]);
  stage.onUndo(() => node.kill(PYTHON));
  for (const source of sources) await intercept(stage, node, source, '--jump NFQUEUE --queue-bypass');
}

/** Hits what a node's pods send. The node must run two services or more: with one, it would look like that service's fault. */
function podNetworkFault(
  type: string,
  name: string,
  summary: string,
  inject: (stage: FaultStage, node: Machine, subnet: string) => Promise<string>,
): Fault {
  return slowFault(type, name, summary, async (stage) => {
    const { cluster, shape, random, watch } = stage;
    const services = await Promise.all(shape.workloads.filter(isService).map((each) => watch.pods(each)));
    const node = random.pick(
      cluster.nodes.filter(
        (each) => services.filter((pods) => pods.some(({ spec }) => spec.nodeName === each.name)).length > 1,
      ),
    );
    const description = await inject(stage, node, podSubnet(cluster.nodes.indexOf(node)));
    return { description, object: { kind: 'Node', name: node.name } };
  });
}

export const SLOWNESS_FAULTS: Fault[] = [
  slowFault(
    'cpu-saturated',
    'cpu-saturated',
    'a service needs more CPU than its limit allows',
    async (stage, victim) => ({
      description: await stage.random.pick([lowerCpuLimit, raiseCost])(stage, victim),
    }),
  ),
  slowFault('network-delay', 'network-delay', "a service's packets are delayed", async (stage, victim) => {
    const [pods, milliseconds] = [await stage.watch.pods(victim), drawDelay(stage, [100, 130, 160])];
    for (const node of stage.cluster.nodes) {
      const addresses = pods
        .filter(({ spec }) => spec.nodeName === node.name)
        .map(({ status }) => status.podIP as string);
      if (addresses.length > 0) await delay(stage, node, addresses, milliseconds);
    }
    return { description: `what its pods send is held for ${milliseconds} ms` };
  }),
  podNetworkFault(
    'network-delay',
    'node-delay',
    "the packets of a node's pods are delayed",
    async (stage, node, subnet) => {
      // A request meets this delay some twenty times, and must not time out.
      const milliseconds = drawDelay(stage, [50, 80]);
      await delay(stage, node, [subnet], milliseconds);
      return `what the node's pods send is held for ${milliseconds} ms`;
    },
  ),
  podNetworkFault(
    'packet-loss',
    'packet-loss',
    "some packets of a node's pods are lost",
    async (stage, node, subnet) => {
      const percent = stage.random.pick([6, 8, 10]);
      // A lost DNS query takes 5 s, which would fail calls and not only slow them.
      await intercept(
        stage,
        node,
        subnet,
        `--protocol tcp --match statistic --mode random --probability ${percent / 100} --jump DROP`,
      );
      return `${percent} % of the TCP packets that the node's pods send are dropped`;
    },
  ),
];
