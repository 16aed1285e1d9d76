import type { HTTPGetAction, Volume } from 'kubernetes-types/core/v1.js';
import { agentContainer, CREDENTIALS, SETTINGS } from '../application/manifests.ts';
import { podFault, variableOf, type Fault, type PodChange } from './fault.ts';

function mount(volume: Omit<Volume, 'name'>): PodChange {
  return (pod, container) => {
    pod.volumes = [{ name: 'extra', ...volume }];
    container.volumeMounts = [{ name: 'extra', mountPath: '/etc/app' }];
  };
}

function probeFaults(probe: 'liveness' | 'readiness', harm: 'restarting' | 'blocked'): Fault[] {
  const edit = (
    aspect: string,
    summary: string,
    why: string,
    change: (httpGet: HTTPGetAction, port: number) => unknown,
  ): Fault =>
    podFault(
      `${probe}-${aspect}`,
      `a ${probe} probe ${summary}`,
      harm,
      new RegExp(`${probe} probe failed.*(?:${why})`, 'i'),
      {
        [`its ${probe} probe ${summary}`]: (_, container, __, { port }) =>
          change(container[`${probe}Probe`].httpGet, port),
      },
    );
  return [
    edit('port', 'aims at a closed port', 'refused', (httpGet, port) => (httpGet.port = port + 10)),
    edit('protocol', 'speaks HTTPS to an HTTP port', 'https:', (httpGet) => (httpGet.scheme = 'HTTPS')),
    edit('path', 'asks for a path that is not served', '404', (httpGet) => (httpGet.path = `/health/${probe}`)),
  ];
}

export const CONTAINER_FAULTS: Fault[] = [
  podFault(
    'configmap-missing',
    'a ConfigMap or a key that a workload needs does not exist',
    'blocked',
    /configmap \S+ not found|in ConfigMap/,
    {
      'a variable names an absent key': (_, container) =>
        (variableOf(container, 'REGION').valueFrom.configMapKeyRef.key = 'region-name'),
      'its variables come from an absent ConfigMap': (_, container) =>
        (container.envFrom = [{ configMapRef: { name: `${SETTINGS}-v2` } }]),
      'it mounts an absent ConfigMap': mount({ configMap: { name: 'feature-flags' } }),
    },
  ),
  podFault(
    'secret-missing',
    'a Secret or a key that a workload needs does not exist',
    'blocked',
    /secret \S+ not found|in Secret/,
    {
      'a variable names an absent key': (_, { env }) =>
        env.push({ name: 'API_TOKEN', valueFrom: { secretKeyRef: { name: CREDENTIALS, key: 'token' } } }),
      'its variables come from an absent Secret': (_, container) =>
        (container.envFrom = [{ secretRef: { name: 'payment-keys' } }]),
      'it mounts an absent Secret': mount({ secret: { secretName: 'server-tls' } }),
    },
  ),
  podFault(
    'command',
    "a workload's command cannot run, or rejects its arguments",
    'restarting',
    /no such file|not found in|(?:unknown|unrecognized) (?:option|arguments)/i,
    {
      'its command is not in the image': (_, container) => (container.command = ['/app/start-server']),
      'its command is not on the PATH': (_, container) => (container.command = ['run-service']),
      'it is given an option that it does not know': (_, container) => (container.args = ['--workers=4']),
    },
  ),
  podFault('memory-limit', "a workload's memory limit is below what it uses", 'restarting', /OOMKilled/, {
    'its limit is 40Mi': (_, { resources }) => (resources.requests.memory = resources.limits.memory = '40Mi'),
  }),
  ...probeFaults('liveness', 'restarting'),
  podFault(
    'liveness-timing',
    'a probe kills a container before it has started',
    'restarting',
    /(?:Liveness|Startup) probe failed/,
    {
      'it gets two seconds to start': (_, container) =>
        Object.assign(container.startupProbe ?? container.livenessProbe, {
          initialDelaySeconds: 1,
          periodSeconds: 1,
          failureThreshold: 1,
        }),
    },
  ),
  ...probeFaults('readiness', 'blocked'),
  podFault(
    'readiness-timing',
    "a readiness probe's time-out is shorter than the answer takes",
    'blocked',
    /Readiness probe failed.*(?:deadline|Timeout)/,
    {
      'its probe waits 1 s for an answer that takes 1.5 s': (_, { readinessProbe }) =>
        (readinessProbe.timeoutSeconds = 1),
    },
  ),
  podFault(
    'port-conflict',
    "a sidecar takes the port of its pod's main container",
    'restarting',
    /address already in use/i,
    {
      'a new sidecar listens on its port': (pod, _, { shape }, { port }) =>
        pod.containers.push(agentContainer(shape, 'proxy', port)),
    },
  ),
];
