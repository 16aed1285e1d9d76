import { EXPIRY_ALERT, SOON_DAYS } from '../../knowledge/certs/expiring-soon.ts';
import { listedCertificates } from '../../knowledge/certs/printed-dates.ts';
import { signingRequests } from '../../knowledge/machine/signing-requests.ts';
import { client, describe, overSsh } from '../../knowledge/shared/commands.ts';
import { isPlatform } from '../../knowledge/shared/components.ts';
import { validityOf } from '../../kube/certificate.ts';
import type { Cluster } from '../../model/cluster.ts';
import { qualifiedName } from '../../model/entity.ts';
import { THE_CLUSTER } from '../../model/needs.ts';
import type { Resource } from '../../model/resource.ts';
import { clockOf, days, formatDuration, minutes } from '../../model/time.ts';
import { listOf, plural } from '../../model/words.ts';
import { COLLECT_ALL, hasWholeList, type CheckSheet, type PreflightCheck } from '../check.ts';

// OpenShift renews a certificate by four fifths of its life at the latest, and cert-manager at two thirds.
const SHARE_LEFT_WHEN_OVERDUE = 0.2;
const APPROVAL_MS = minutes(10);
const VITAL_NAMESPACES = ['openshift-kube-apiserver', 'openshift-etcd', 'openshift-ingress'];

export const certificates: PreflightCheck = {
  id: 'certificates',
  summary: `No certificate is past its renewal and within ${SOON_DAYS} days of its end, and no kubelet waits for one.`,
  run({ cluster, distribution }, sheet) {
    const dated = checkSecrets(cluster, sheet);
    const listed = listedCertificates(cluster);
    const soon = listed.filter(({ daysLeft }) => daysLeft <= SOON_DAYS);
    if (soon.length > 0) {
      const daysLeft = Math.min(...soon.map((each) => each.daysLeft));
      sheet.add(daysLeft < 0 ? 'blocker' : 'warning', THE_CLUSTER, {
        title: `Control-plane certificates ${daysLeft < 0 ? 'have expired' : `expire in ${plural(daysLeft, 'day')}`}`,
        explanation: `kubeadm lists ${listOf(soon.map(({ name }) => name))}.`,
        evidence: [soon[0]!.line.cite()],
        remedy: 'Renew them on each control-plane node.',
        command: overSsh(cluster, undefined, 'kubeadm certs renew all'),
      });
    }
    sheet.warnOfAlerts(EXPIRY_ALERT, {
      explanation: 'A certificate is about to expire.',
      remedy: 'Renew the certificate that the alert names.',
    });
    const waiting = signingRequests(cluster)
      .filter(
        ({ state, resource }) => state === 'pending' && (cluster.age(resource.createdAt) ?? Infinity) > APPROVAL_MS,
      )
      .map(({ resource }) => resource);
    if (waiting[0]) {
      sheet.add('warning', waiting, {
        title: `${plural(waiting.length, 'request')} of kubelets for a certificate ${waiting.length > 1 ? 'wait' : 'waits'} for approval`,
        explanation: 'A node whose certificate runs out cannot rejoin after its reboot.',
        evidence: [waiting[0].cite()],
        remedy: 'Approve those that come from your nodes.',
        command: `${client(cluster)} get csr`,
      });
    }
    // A must-gather asks for them all, and writes nothing if there are none.
    if (!cluster.layouts.has('must-gather') && !hasWholeList('CertificateSigningRequest', cluster))
      sheet.lacks("the kubelets' requests for certificates", `${client(cluster)} get csr -o yaml`);
    if (distribution !== 'OpenShift') {
      if (listed.length === 0)
        sheet.lacks(
          "the control plane's certificates, which are files on its nodes",
          overSsh(cluster, undefined, 'kubeadm certs check-expiration'),
        );
    } else if (!VITAL_NAMESPACES.every((namespace) => dated.includes(namespace)))
      sheet.lacks(`the dates of the certificates in ${listOf(VITAL_NAMESPACES)}`, COLLECT_ALL);
    return plural(dated.length + listed.length, 'certificate');
  },
};

/** Returns the namespace of each certificate whose dates could be judged. */
function checkSecrets(cluster: Cluster, sheet: CheckSheet): (string | undefined)[] {
  sheet.needsAll('Secret');
  const now = cluster.now !== undefined && clockOf(cluster.now) === 'absolute' ? cluster.now : undefined;
  // Static-pod operators keep a numbered copy for each old revision, which nothing renews.
  const secrets = cluster.all('Secret').filter(({ name, namespace }) => !(isPlatform(namespace) && /-\d+$/.test(name)));
  const undated: Resource[] = [];
  const dated = secrets.flatMap((secret) => {
    const validity = validityOf(secret.value);
    if (validity && now !== undefined) return [{ secret, ...validity, left: validity.to - now }];
    if (validity || mayHoldCertificate(secret)) undated.push(secret);
    return [];
  });
  if (undated.length > 0)
    sheet.lacks(`the time that is left to the certificates in ${listOf(undated.map(qualifiedName))}`, COLLECT_ALL);
  for (const { secret, from, to, path, left } of dated) {
    if (left > days(SOON_DAYS) || left > (to - from) * SHARE_LEFT_WHEN_OVERDUE) continue;
    const isVital = isPlatform(secret.namespace);
    sheet.add(left < 0 && isVital ? 'blocker' : 'warning', secret, {
      title: `The certificate in Secret ${qualifiedName(secret)} ${left < 0 ? `expired ${formatDuration(-left)} ago` : `expires in ${formatDuration(left)}`}`,
      explanation: `It ends at ${new Date(to).toISOString().replace(/\.\d+Z$/, 'Z')}, and should have been renewed by now.`,
      evidence: [secret.cite(...path)],
      remedy: 'Replace it, or find why its issuer has not.',
      command: describe(cluster, 'secret', secret),
    });
  }
  return dated.map(({ secret }) => secret.namespace);
}

/** An issuer may create the Secret with an empty certificate, and fill it later. */
function mayHoldCertificate(secret: Resource): boolean {
  const certificate = secret.at('data', 'tls.crt');
  return certificate === undefined ? secret.string('type') === 'kubernetes.io/tls' : certificate !== '';
}
