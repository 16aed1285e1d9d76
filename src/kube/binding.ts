// The tests that the volume binder makes of one claim and one volume.
import type { Resource } from '../model/resource.ts';
import { amountOf } from './requests.ts';
import { matches } from './selector.ts';

export type BindingTest = 'class' | 'taken' | 'capacity' | 'access-mode' | 'volume-mode' | 'selector';

/** Empty where it has none. The old annotation wins over the field. */
export function classOf(object: Resource): string {
  return (
    object.annotation('volume.beta.kubernetes.io/storage-class') ?? object.string('spec', 'storageClassName') ?? ''
  );
}

/**
 * The tests that the pair fails. A test passes if the input lacks what it needs: `describe` hides a Pending claim's
 * size, for example.
 */
export function failedTests(claim: Resource, volume: Resource): BindingTest[] {
  const isNamed = claim.string('spec', 'volumeName') === volume.name;
  const isReserved = isReservedFor(claim, volume);
  const [wanted, held] = [
    claim.at('spec', 'resources', 'requests', 'storage'),
    volume.at('spec', 'capacity', 'storage'),
  ];
  const modes = volume.array('spec', 'accessModes');
  const [claimMode, volumeMode] = [claim, volume].map(
    (each) => each.string('spec', 'volumeMode') ?? (each.partial ? undefined : 'Filesystem'),
  );
  const showsLabels = !volume.partial || volume.at('metadata', 'labels') !== undefined;
  const isUnavailable = /^(?:Bound|Released|Failed)$/.test(volume.string('status', 'phase') ?? '');
  const failures: Record<BindingTest, boolean> = {
    class: !isReserved && classOf(claim) !== classOf(volume),
    taken: !isReserved && (isUnavailable || volume.string('spec', 'claimRef', 'name') !== undefined),
    capacity: (amountOf(held) ?? Infinity) < (amountOf(wanted) ?? 0),
    'access-mode': modes.length > 0 && claim.array('spec', 'accessModes').some((mode) => !modes.includes(mode)),
    'volume-mode': claimMode !== undefined && volumeMode !== undefined && claimMode !== volumeMode,
    selector: !isReserved && !isNamed && showsLabels && !matches(claim.at('spec', 'selector'), volume.labels),
  };
  return (Object.keys(failures) as BindingTest[]).filter((test) => failures[test]);
}

/** A claim that was deleted and made anew has another uid, so its old volume stays Released. */
function isReservedFor(claim: Resource, volume: Resource): boolean {
  const held = (field: string): string | undefined => volume.string('spec', 'claimRef', field);
  const uid = claim.string('metadata', 'uid');
  return (
    held('name') === claim.name &&
    (!claim.namespace || held('namespace') === claim.namespace) &&
    (!held('uid') || !uid || held('uid') === uid) &&
    volume.string('status', 'phase') !== 'Released'
  );
}
