import type { Cluster } from '../../model/cluster.ts';
import type { Resource } from '../../model/resource.ts';

/** A kubelet's request for a certificate. */
export interface SigningRequest {
  resource: Resource;
  use: 'client' | 'serving';
  /** Unknown for a table's row of a first request, which is made under a shared name. */
  node?: string;
  state: 'pending' | 'approved' | 'denied';
}

export function signingRequests(cluster: Cluster): SigningRequest[] {
  return cluster.derive(readRequests);
}

function readRequests(cluster: Cluster): SigningRequest[] {
  return cluster.all('CertificateSigningRequest').flatMap((resource): SigningRequest[] => {
    const user = resource.string('spec', 'username') ?? '';
    const signer = resource.string('spec', 'signerName');
    const isBootstrap = /node-bootstrapper$|^system:bootstrap:|^kubelet-bootstrap$/.test(user);
    if (signer ? !/kubelet|legacy-unknown/.test(signer) : !isBootstrap && !user.startsWith('system:node:')) return [];
    const node = /^system:node:(.+)/.exec(user)?.[1] ?? subjectNode(resource.string('spec', 'request'));
    const use = isBootstrap || signer?.includes('client') ? 'client' : 'serving';
    return [{ resource, use, node: node && cluster.nodeNamed(node), state: stateOf(resource) }];
  });
}

function stateOf(request: Resource): SigningRequest['state'] {
  if (request.condition('Denied')) return 'denied';
  return request.condition('Approved') ? 'approved' : 'pending';
}

/** The common name stands in the DER as plain text, after a byte that gives its length. */
function subjectNode(encoded: string | undefined): string | undefined {
  const pem = Buffer.from(encoded ?? '', 'base64').toString('latin1');
  const der = Buffer.from(pem.replace(/-----[A-Z ]+-----/g, ''), 'base64');
  const prefix = 'system:node:';
  const at = der.indexOf(prefix);
  return at > 0 ? der.toString('latin1', at + prefix.length, at + der[at - 1]!) : undefined;
}
