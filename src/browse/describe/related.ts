import { builtIn } from '../../kube/kinds.ts';
import { isOwnedBy } from '../../kube/metadata.ts';
import type { JsonObject } from '../../model/json.ts';
import { annotationOf, nameOf, namespaceOf, textAt } from '../fields.ts';
import type { Bundle } from '../store/bundle.ts';
import type { Listing } from '../store/source.ts';

/** The other objects that descriptions draw on, each list read once however many objects are described. */
export class RelatedObjects {
  private readonly listings = new Map<string, Listing>();

  constructor(readonly bundle: Bundle) {}

  objects(kind: string, namespace?: string): JsonObject[] {
    return this.listing(kind, namespace).items;
  }

  has(kind: string, namespace?: string): boolean {
    return this.listing(kind, namespace).gathered;
  }

  ownedBy(owner: JsonObject, kind: string): JsonObject[] {
    return this.objects(kind, namespaceOf(owner)).filter((each) => isOwnedBy(each, owner));
  }

  eventsOf(object: JsonObject): JsonObject[] {
    // The kubelet gives a node its name as uid, and a static pod its hash.
    const uids = [
      '',
      textAt(object, 'metadata', 'uid'),
      nameOf(object),
      annotationOf(object, 'kubernetes.io/config.mirror'),
    ];
    const isAbout = (event: JsonObject): boolean =>
      textAt(event, 'involvedObject', 'name') === nameOf(object) &&
      textAt(event, 'involvedObject', 'kind') === object.kind &&
      uids.includes(textAt(event, 'involvedObject', 'uid'));
    // A ClusterOperator has no events of its own. Its operator reports status changes on the operator's Deployment.
    const isStatusChange = (event: JsonObject): boolean =>
      object.kind === 'ClusterOperator' &&
      textAt(event, 'message').startsWith(`Status for clusteroperator/${nameOf(object)} changed`);
    return this.objects('Event', namespaceOf(object) || undefined).filter(
      (event) => isAbout(event) || isStatusChange(event),
    );
  }

  private listing(kind: string, namespace: string | undefined): Listing {
    const key = `${kind}/${namespace ?? ''}`;
    const listing =
      this.listings.get(key) ?? this.bundle.list(builtIn(kind), { namespace, skipKeys: ['managedFields'] });
    this.listings.set(key, listing);
    return listing;
  }
}
