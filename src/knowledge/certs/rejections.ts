// What the three ways of rejecting a certificate have in common.
import { requestedHost } from '../../formats/request-error.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { NonEmpty } from '../../model/collections.ts';
import type { Candidate, Dependence, Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import type { NextStep } from '../../model/report.ts';
import type { Signal } from '../../model/signal.ts';
import { word } from '../shared/commands.ts';
import { incidents } from '../shared/episodes.ts';
import { callsFail, ofCluster } from '../shared/needs.ts';
import { asNoise, firstHandOrConditions, hostEntity, reportersOf, showsOnlyHealth } from '../shared/noise.ts';

export type Rejection = {
  /** The server whose certificate the writer rejected, where the message names it. */
  host?: string;
  /** The writer is a server, and reports on one of its clients. */
  ofClient: boolean;
  detail?: string;
};

const SERVER_SIDE =
  /handshake error from|Unable to authenticate the request|rejected connection|verifying certificate SN=/;

export function rejectionOf(message: string, detail?: string): Rejection {
  const ofClient = SERVER_SIDE.test(message);
  return { ofClient, detail, host: ofClient ? undefined : requestedHost(message.split('x509: ', 1)[0]!) };
}

export type Rejections = NonEmpty<Observation<Rejection>>;

/** By server and time. What names no server joins those that do, as it is usually the same failure's other end. */
export function rejections(signal: Signal<Rejection>, cluster: Cluster): Rejections[] {
  return incidents(firstHandOrConditions(cluster.observations(signal))).flatMap((together) => {
    const named = together.find(({ fields }) => fields.host);
    const hostOf = ({ fields, source }: Observation<Rejection>): string | undefined =>
      fields.host ?? (source.chosen ? named?.fields.host : undefined);
    const byHost = incidents(together, hostOf, Infinity);
    return byHost.length > 3 && together[0].source.chosen ? [together] : byHost;
  });
}

export function hostOf(seen: Rejections): string | undefined {
  return seen.find(({ fields }) => fields.host)?.fields.host;
}

export function aboutRejections(
  seen: Rejections,
  cluster: Cluster,
): Pick<Draft, 'basis' | 'entities' | 'related' | 'harmless'> {
  const host = hostOf(seen);
  const target = host === undefined ? undefined : (cluster.resolve(host) ?? hostEntity(host));
  const isStrayClient = seen.every(({ fields }) => fields.ofClient) && showsOnlyHealth(cluster);
  return {
    basis: seen,
    entities: target ? [target] : seen.slice(0, 5).map(({ subject }) => subject),
    related: reportersOf(seen),
    harmless: isStrayClient
      ? { why: 'A server turns some client away, and everything shown is well.', unless: 'explained' }
      : asNoise(seen, cluster),
  };
}

export function showCertificate(seen: Rejections, flags: string, why: string): NextStep {
  const host = hostOf(seen);
  const [, port = host ? '443' : 'PORT'] =
    (host && /^:(\d+)/.exec(seen[0].first.message.split(`//${host}`)[1] ?? '')) || [];
  return {
    command: `openssl s_client -connect ${word(host, 'HOST')}:${port} </dev/null | openssl x509 -noout ${flags}`,
    why,
  };
}

const CONTROL_PLANE = /^(?:etcd|kube-apiserver)\b(?!-operator)/;

/** The API server cannot start without etcd, so a certificate rejected between them takes the API down. */
export function isInControlPlane({ basis, harmless }: Candidate): boolean {
  return (
    !harmless &&
    basis.some(
      ({ first, pod }) =>
        /:23(?:79|80)\b|rejected connection/.test(first.message) || CONTROL_PLANE.test(pod?.name ?? ''),
    )
  );
}

export const REJECTED_CALLS: readonly Dependence[] = [...callsFail(), ofCluster('api', { when: isInControlPlane })];
