// A cluster of any size in which a third of the nodes have stopped reporting, as Kubernetes' controllers leave it.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const NOW = Date.UTC(2025, 2, 4, 12);
const LONG_AGO = 30 * 86_400;
const FIRST_FALL = 45 * 60;
const TOLERATED = 300;
const PODS_PER_NODE = 30;
const WORKLOADS_PER_NAMESPACE = 40;
const REPLICAS = [1, 2, 3, 2, 5, 1, 10, 3, 2, 21];
const DAEMONS = ['kube-proxy', 'calico-node', 'node-exporter'];
const ZONE = 'topology.kubernetes.io/zone';
const SKEWED = "node(s) didn't match pod topology spread constraints";
const UNREACHABLE = 'node.kubernetes.io/unreachable';

/** Times are given in seconds before the gather. */
const ago = (seconds) => new Date(NOW - seconds * 1000).toISOString().replace('.000', '');
const range = (count) => Array.from({ length: count }, (_, index) => index);
const address = (network, number) => `10.${network + (number >> 16)}.${(number >> 8) & 255}.${number & 255}`;
const condition = (type, status, since, rest) => ({ type, status, lastTransitionTime: ago(since), ...rest });

/** In the alphabet of generated names. */
function suffix(number, length) {
  const alphabet = 'bcdfghjklmnpqrstvwxz2456789';
  return range(length).reduce((text, place) => text + alphabet[Math.floor(number / 27 ** place + place * 7) % 27], '');
}

/**
 * Writes it to `folder` as a support bundle, with 30 pods a node. The dead nodes are one zone's, or lie in all three.
 * They fall in one second, or evenly over `fallSeconds`.
 */
export function writeLargeCluster(folder, { nodes, oneZone = true, fallSeconds = 0 }) {
  const cluster = new Simulation(nodes, oneZone, fallSeconds);
  for (const name of DAEMONS) cluster.addDaemonSet(name);
  cluster.addWorkload({ namespace: 'kube-system', name: 'coredns', replicas: 6, service: 'kube-dns', cpu: '100m' });
  for (let number = 0; cluster.podCount < nodes * PODS_PER_NODE; number++) {
    cluster.addWorkload({
      namespace: `team-${Math.floor(number / WORKLOADS_PER_NAMESPACE)}`,
      // Teams call their workloads alike.
      name: `app-${suffix(number % WORKLOADS_PER_NAMESPACE, 4)}-api`,
      replicas: REPLICAS[number % REPLICAS.length],
      isStateful: number % 23 === 0,
      zone: number % 17 === 0 ? 'zone-a' : undefined,
      // There is no room left for these on the surviving nodes.
      cpu: number % 3 === 1 ? `${6000 + (number % 500)}m` : '100m',
      avoidsItself: number % 4 === 0,
      spreads: number % 11 === 0,
      hasBudget: number % 3 === 0,
    });
  }
  cluster.sizeNodes();
  for (const [path, items] of cluster.lists) {
    const file = join(folder, 'cluster-resources', `${path}.json`);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(
      file,
      JSON.stringify({ kind: `${items[0].kind}List`, apiVersion: items[0].apiVersion, items }, null, 1),
    );
  }
  return { pods: cluster.podCount, deadNodes: cluster.dead.map(({ name }) => name) };
}

class Simulation {
  lists = new Map();
  podCount = 0;
  #serial = 0;
  #turn = 0;

  constructor(count, oneZone, fallSeconds) {
    this.oneZone = oneZone;
    // The first three are the control plane, which survives.
    this.nodes = range(count).map((number) => {
      const isDead = number >= 3 && (oneZone ? number % 3 === 0 : Math.floor(number / 3) % 3 === 1);
      return {
        name: number < 3 ? `control-plane-${number}` : `worker-${number}`,
        requested: 0,
        ip: address(0, number + 10),
        zone: `zone-${'abc'[number % 3]}`,
        fell: isDead ? FIRST_FALL - Math.floor((fallSeconds * number) / count) : undefined,
        // The node controller gives the NoExecute taint to a few nodes at a time, and has got halfway.
        isEvicting: isDead && number < count / 2,
      };
    });
    this.workers = this.nodes.slice(3);
    this.dead = this.workers.filter(({ fell }) => fell);
    for (const node of this.nodes) this.#addNode(node);
  }

  #add(path, apiVersion, kind, { name, namespace, created = LONG_AGO, owner, ...metadata }, rest) {
    const uid = `00000000-0000-4000-8000-${String(++this.#serial).padStart(12, '0')}`;
    const ownerReferences = owner && [
      { apiVersion: owner.apiVersion, ...referenceTo(owner), namespace: undefined, controller: true },
    ];
    const object = {
      apiVersion,
      kind,
      metadata: { name, namespace, uid, creationTimestamp: ago(created), ownerReferences, ...metadata },
      ...rest,
    };
    const list = namespace ? `${path}/${namespace}` : path;
    if (!this.lists.has(list)) this.lists.set(list, []);
    this.lists.get(list).push(object);
    return object;
  }

  #event(about, component, type, reason, message, first, last = first) {
    const { name, namespace = 'default' } = about.metadata;
    const metadata = { name: `${name}.${this.#serial.toString(16)}`, namespace, created: first };
    const times = { firstTimestamp: ago(first), lastTimestamp: ago(last), count: 1 + Math.floor((first - last) / 300) };
    const told = { type, reason, message, source: { component } };
    this.#add('events', 'v1', 'Event', metadata, { involvedObject: referenceTo(about), ...told, ...times });
  }

  #addNode({ name, ip, zone, fell, isEvicting }) {
    const isControlPlane = name.startsWith('control-plane');
    const silent = { reason: 'NodeStatusUnknown', message: 'Kubelet stopped posting node status.' };
    const lastHeard = fell ? fell + 40 : 5;
    const conditions = Object.entries({
      MemoryPressure: ['False', 'KubeletHasSufficientMemory', 'kubelet has sufficient memory available'],
      DiskPressure: ['False', 'KubeletHasNoDiskPressure', 'kubelet has no disk pressure'],
      PIDPressure: ['False', 'KubeletHasSufficientPID', 'kubelet has sufficient PID available'],
      Ready: ['True', 'KubeletReady', 'kubelet is posting ready status'],
    }).map(([type, [status, reason, message]]) => ({
      ...(fell ? condition(type, 'Unknown', fell, silent) : condition(type, status, LONG_AGO, { reason, message })),
      lastHeartbeatTime: ago(lastHeard),
    }));
    const taints = [
      ...(isControlPlane ? [{ key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' }] : []),
      ...(fell ? [{ key: UNREACHABLE, effect: 'NoSchedule', timeAdded: ago(fell) }] : []),
      ...(isEvicting ? [{ key: UNREACHABLE, effect: 'NoExecute', timeAdded: ago(fell - 5) }] : []),
    ];
    const role = `node-role.kubernetes.io/${isControlPlane ? 'control-plane' : 'worker'}`;
    const labels = { 'kubernetes.io/hostname': name, 'kubernetes.io/os': 'linux', [ZONE]: zone, [role]: '' };
    const room = { memory: '256Gi', pods: '110' };
    const addresses = [
      { type: 'InternalIP', address: ip },
      { type: 'Hostname', address: name },
    ];
    const status = {
      capacity: room,
      allocatable: room,
      conditions,
      addresses,
      nodeInfo: { kubeletVersion: 'v1.31.4' },
    };
    const node = this.#add('nodes', 'v1', 'Node', { name, labels }, { spec: { taints }, status });
    const lease = { holderIdentity: name, leaseDurationSeconds: 40, renewTime: ago(lastHeard) };
    this.#add('leases', 'coordination.k8s.io/v1', 'Lease', { name, namespace: 'kube-node-lease' }, { spec: lease });
    if (fell)
      this.#event(node, 'node-controller', 'Normal', 'NodeNotReady', `Node ${name} status is now: NodeNotReady`, fell);
  }

  /** Each node has two CPUs more than its pods request. */
  sizeNodes() {
    for (const [index, { status }] of this.lists.get('nodes').entries())
      status.allocatable.cpu = `${this.nodes[index].requested + 2000}m`;
  }

  addDaemonSet(name) {
    const template = templateOf({ name, cpu: '50m' });
    Object.assign(template.spec, { hostNetwork: true, tolerations: [{ operator: 'Exists' }] });
    const [all, up] = [this.nodes.length, this.nodes.length - this.dead.length];
    const counts = { desiredNumberScheduled: all, currentNumberScheduled: all, updatedNumberScheduled: all };
    const status = { ...counts, numberReady: up, numberAvailable: up, numberUnavailable: all - up };
    const spec = { selector: { matchLabels: template.metadata.labels }, template };
    const owner = this.#add('daemonsets', 'apps/v1', 'DaemonSet', { name, namespace: 'kube-system' }, { spec, status });
    for (const node of this.nodes) this.#addPod(owner, `${name}-${suffix(this.podCount, 5)}`, node, {});
  }

  addWorkload(workload) {
    const { namespace, name, replicas, isStateful, service = name, hasBudget } = workload;
    const template = templateOf(workload);
    const { labels } = template.metadata;
    const spec = {
      replicas,
      selector: { matchLabels: labels },
      template,
      serviceName: isStateful ? service : undefined,
    };
    const [path, kind] = isStateful ? ['statefulsets', 'StatefulSet'] : ['deployments', 'Deployment'];
    const annotations = isStateful ? undefined : { 'deployment.kubernetes.io/revision': '1' };
    const top = this.#add(path, 'apps/v1', kind, { name, namespace, annotations }, { spec });
    const ofSet = { name: `${name}-${suffix(this.#serial, 9)}`, namespace, annotations, labels, owner: top };
    const owner = isStateful ? top : this.#add('replicasets', 'apps/v1', 'ReplicaSet', ofSet, { spec });
    const pods = range(replicas).map((ordinal) => this.#addReplica(owner, ordinal, workload));
    const ready = pods.filter(isReady).length;
    owner.status = { replicas, readyReplicas: ready || undefined, availableReplicas: ready || undefined };
    top.status = {
      ...owner.status,
      updatedReplicas: replicas,
      conditions: isStateful ? undefined : availability(replicas, ready, owner),
    };

    const ports = [{ name: 'http', port: 80, targetPort: 8080, protocol: 'TCP' }];
    const exposed = { type: 'ClusterIP', clusterIP: address(96, this.#serial), selector: labels, ports };
    this.#add('services', 'v1', 'Service', { name: service, namespace }, { spec: exposed });
    this.#add('endpoints', 'v1', 'Endpoints', { name: service, namespace }, { subsets: subsetsOf(pods) });
    if (hasBudget && replicas > 1) {
      const status = {
        currentHealthy: ready,
        desiredHealthy: replicas - 1,
        expectedPods: replicas,
        disruptionsAllowed: Number(ready === replicas),
      };
      const budget = { spec: { maxUnavailable: 1, selector: spec.selector }, status };
      this.#add('pod-disruption-budgets', 'policy/v1', 'PodDisruptionBudget', { name, namespace }, budget);
    }
  }

  /** Returns the pod that now stands for this replica. A StatefulSet does not replace a pod that is not yet gone. */
  #addReplica(owner, ordinal, { isStateful, zone, cpu, spreads }) {
    const newName = () => `${owner.metadata.name}-${isStateful ? ordinal : suffix(this.podCount, 5)}`;
    const fits = (node) => !zone || node.zone === zone;
    const node = this.#nextNode(fits);
    const evicted = node.isEvicting ? node.fell - 5 - TOLERATED : undefined;
    const pod = this.#addPod(owner, newName(), node, { evicted });
    if (!evicted || isStateful) return pod;
    // A dead zone still counts as one to spread over.
    const isSkewed = spreads && this.oneZone && cpu === '100m';
    const other = cpu !== '100m' || isSkewed ? undefined : this.#nextNode((each) => fits(each) && !each.fell);
    const replacement = this.#addPod(owner, newName(), other, { created: evicted });
    const { name, namespace } = replacement.metadata;
    this.#event(owner, 'replicaset-controller', 'Normal', 'SuccessfulCreate', `Created pod: ${name}`, evicted);
    if (other) {
      const message = `Successfully assigned ${namespace}/${name} to ${other.name}`;
      this.#event(replacement, 'default-scheduler', 'Normal', 'Scheduled', message, evicted);
    } else {
      const message = this.#refusal(zone, isSkewed ? SKEWED : 'Insufficient cpu');
      const conditions = [condition('PodScheduled', 'False', evicted, { reason: 'Unschedulable', message })];
      replacement.status = { phase: 'Pending', conditions };
      this.#event(replacement, 'default-scheduler', 'Warning', 'FailedScheduling', message, evicted, 20);
    }
    return replacement;
  }

  #nextNode(fits) {
    for (let tries = 0; tries < 30; tries++) {
      const node = this.workers[this.#turn++ % this.workers.length];
      if (fits(node)) return node;
    }
    return undefined;
  }

  #refusals = new Map();

  #refusal(zone, ofOpenNodes) {
    const key = `${zone} ${ofOpenNodes}`;
    if (this.#refusals.has(key)) return this.#refusals.get(key);
    const all = this.nodes.length;
    const alive = this.workers.filter(({ fell }) => !fell);
    const full = alive.filter((node) => !zone || node.zone === zone).length;
    const reasons = [
      [full, ofOpenNodes],
      [alive.length - full, "node(s) didn't match Pod's node affinity/selector"],
      [3, 'node(s) had untolerated taint {node-role.kubernetes.io/control-plane: }'],
      [this.dead.length, `node(s) had untolerated taint {${UNREACHABLE}: }`],
    ];
    const preemption = [
      [full, 'No preemption victims found for incoming pod'],
      [all - full, 'Preemption is not helpful for scheduling'],
    ];
    const told = (counts) =>
      `0/${all} nodes are available: ${counts
        .flatMap(([count, reason]) => (count > 0 ? `${count} ${reason}` : []))
        .sort()
        .join(', ')}.`;
    return this.#refusals.set(key, `${told(reasons)} preemption: ${told(preemption)}`).get(key);
  }

  // On a silent node only `Ready` changes: no kubelet is there to update the containers' states.
  #addPod(owner, name, node, { created = LONG_AGO, evicted }) {
    const { metadata, spec } = owner.spec.template;
    const number = this.podCount++;
    if (node) node.requested += parseInt(spec.containers[0].resources.requests.cpu);
    const deletion = evicted && { deletionTimestamp: ago(evicted - 30), deletionGracePeriodSeconds: 30 };
    const started = created - 3;
    const disrupted = { reason: 'DeletionByTaintManager', message: 'Taint manager: deleting due to NoExecute taint' };
    const status = node && {
      phase: 'Running',
      conditions: [
        condition('Initialized', 'True', created),
        node.fell ? condition('Ready', 'False', node.fell) : condition('Ready', 'True', started),
        condition('ContainersReady', 'True', started),
        condition('PodScheduled', 'True', created),
        ...(evicted ? [condition('DisruptionTarget', 'True', evicted, disrupted)] : []),
      ],
      hostIP: node.ip,
      podIP: spec.hostNetwork ? node.ip : address(128, number),
      startTime: ago(created),
      containerStatuses: spec.containers.map(({ name: container, image }) => ({
        name: container,
        image,
        ready: true,
        started: true,
        restartCount: 0,
        state: { running: { startedAt: ago(started) } },
      })),
    };
    const { namespace } = owner.metadata;
    const about = { name, namespace, created, owner, ...metadata, ...deletion };
    const pod = this.#add('pods', 'v1', 'Pod', about, { spec: { ...spec, nodeName: node?.name }, status });
    if (node?.fell) this.#event(pod, 'node-controller', 'Warning', 'NodeNotReady', 'Node is not ready', node.fell);
    if (evicted) {
      const message = `Marking for deletion Pod ${namespace}/${name}`;
      this.#event(pod, 'taint-eviction-controller', 'Normal', 'TaintManagerEviction', message, evicted);
    }
    return pod;
  }
}

function referenceTo({ kind, metadata: { name, namespace, uid } }) {
  return { kind, name, namespace, uid };
}

function isReady({ status }) {
  return status.conditions.some((each) => each.type === 'Ready' && each.status === 'True');
}

function templateOf({ name, zone, cpu = '100m', avoidsItself, spreads }) {
  const container = {
    name: 'main',
    image: `registry.example/${name}:1.4`,
    ports: [{ containerPort: 8080, protocol: 'TCP' }],
    resources: { requests: { cpu, memory: '256Mi' } },
    readinessProbe: { httpGet: { path: '/ready', port: 8080 } },
  };
  const tolerations = ['node.kubernetes.io/not-ready', UNREACHABLE].map((key) => ({
    key,
    operator: 'Exists',
    effect: 'NoExecute',
    tolerationSeconds: TOLERATED,
  }));
  const labelSelector = { matchLabels: { app: name } };
  const apart = [{ labelSelector, topologyKey: 'kubernetes.io/hostname' }];
  const spread = { labelSelector, topologyKey: ZONE, maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' };
  const spec = {
    containers: [container],
    tolerations,
    nodeSelector: zone && { [ZONE]: zone },
    affinity: avoidsItself ? { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: apart } } : undefined,
    topologySpreadConstraints: spreads ? [spread] : undefined,
  };
  return { metadata: { labels: { app: name } }, spec };
}

function availability(replicas, ready, { metadata }) {
  const enough = { reason: 'MinimumReplicasAvailable', message: 'Deployment has minimum availability.' };
  const tooFew = { reason: 'MinimumReplicasUnavailable', message: 'Deployment does not have minimum availability.' };
  const done = {
    reason: 'NewReplicaSetAvailable',
    message: `ReplicaSet "${metadata.name}" has successfully progressed.`,
  };
  return [
    condition('Progressing', 'True', LONG_AGO, done),
    ready >= replicas - Math.floor(replicas / 4)
      ? condition('Available', 'True', LONG_AGO, enough)
      : condition('Available', 'False', FIRST_FALL, tooFew),
  ];
}

function subsetsOf(pods) {
  const listed = pods.filter(({ spec, metadata }) => spec.nodeName && !metadata.deletionTimestamp);
  const addressesOf = (some) =>
    some.length > 0
      ? some.map((pod) => ({ ip: pod.status.podIP, nodeName: pod.spec.nodeName, targetRef: referenceTo(pod) }))
      : undefined;
  const subset = {
    addresses: addressesOf(listed.filter(isReady)),
    notReadyAddresses: addressesOf(listed.filter((pod) => !isReady(pod))),
    ports: [{ name: 'http', port: 8080, protocol: 'TCP' }],
  };
  return listed.length > 0 ? [subset] : undefined;
}
