import type { Cluster } from '../../model/cluster.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { listOf, plural } from '../../model/words.ts';
import { alerts } from '../shared/alerts.ts';
import { client, overSsh } from '../shared/commands.ts';
import { listedCertificates } from './printed-dates.ts';

export const SOON_DAYS = 30;
export const EXPIRY_ALERT = /Cert\w*Expir|ExpiringCert|KubeletCA/;
const NOT_YET = { why: 'Nothing fails until it expires.' };

export const expiringSoon = defineDiagnosis({
  id: 'certs/expiring-soon',
  summary: 'A certificate is still valid and will expire within a month.',
  component: 'Certificates',
  fix: 'Renew it before it expires.',
  details: "It is read from kubeadm's table and from firing alerts. It is a warning, and never the cause of a fault.",
  signals: [],
  canBeRoot: false,
  find: (cluster) => [...fromTable(cluster), ...fromAlerts(cluster)],
});

function fromTable(cluster: Cluster): Draft[] {
  const soon = listedCertificates(cluster).filter(({ daysLeft }) => daysLeft >= 0 && daysLeft <= SOON_DAYS);
  if (soon.length === 0) return [];
  const daysLeft = Math.min(...soon.map((each) => each.daysLeft));
  return [
    {
      title: `Control-plane certificates expire ${daysLeft === 0 ? 'within a day' : `in ${plural(daysLeft, 'day')}`}`,
      explanation: `kubeadm lists ${listOf(soon.map(({ name }) => name))}. The API stops working when they expire.`,
      confidence: 'high',
      status: 'active',
      chosen: true,
      evidence: soon.map(({ line }) => line.cite()),
      measurements: { daysLeft },
      harmless: NOT_YET,
      next: [{ command: overSsh(cluster, undefined, 'kubeadm certs renew all'), why: 'renews them for a year' }],
    },
  ];
}

function fromAlerts(cluster: Cluster): Draft[] {
  const firing = alerts(cluster).filter(({ name, state }) => state === 'firing' && EXPIRY_ALERT.test(name));
  return firing.map((alert) => ({
    title: `A certificate is about to expire (${alert.name})`,
    explanation: `The alert is firing${alert.labels.node ? ` for ${alert.labels.node}` : ''}.`,
    confidence: 'medium',
    status: 'active',
    start: alert.start,
    evidence: [alert.cite()],
    harmless: NOT_YET,
    next: [{ command: `${client(cluster)} get csr`, why: 'shows whether a renewal waits for approval' }],
  }));
}
