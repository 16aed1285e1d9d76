// Which field of a workload a failed pull comes down to.
import { lookUp } from '../../graph/state.ts';
import { isReady } from '../../kube/pod.ts';
import { containersIn, type Part } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Judged } from '../../model/diagnosis.ts';
import { entity, qualifiedName, uniqueEntities, type Entity } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import { nearest } from '../../model/words.ts';
import { containerIn, earlierContainer, podDefectOf, specOf, type PodDefect } from '../shared/pods/defects.ts';
import { changeBefore } from '../shared/pods/revisions.ts';
import { PULL_VARIANTS, pullSecretAbsent, registryOf, type PullError } from '../shared/pull-errors.ts';

export interface FailedPull {
  pod?: Entity;
  container?: string;
  image?: string;
  reason?: Observation<PullError>;
}

export function defectOfPull({ pod, container, image, reason }: FailedPull, cluster: Cluster): PodDefect | undefined {
  if (!pod) return undefined;
  const spec = specOf(pod, cluster);
  const own =
    (spec && containersIn(spec).find((each) => each.string('image') === image)) ?? containerIn(spec, container);
  const found = own?.string('image') ?? image;
  const before = earlierContainer(pod, own, cluster)?.string('image');
  const expected = before === found ? undefined : before;
  const ofImage = { part: own?.part('image'), found, expected, mend: expected, changed: /\.image(?:PullPolicy)?$/ };
  const variant = reason?.fields.variant;
  // Without the registry's answer, a new tag of the same repository is most likely one that was never pushed.
  if (!variant) {
    const isNewTag = expected && found && repositoryOf(expected) === repositoryOf(found);
    return isNewTag ? podDefectOf('image-name', pod, ofImage, cluster) : undefined;
  }
  const known = PULL_VARIANTS[variant];
  if (!('defect' in known)) return undefined;
  if (known.defect !== 'image-credentials') return podDefectOf(known.defect, pod, ofImage, cluster);
  const secrets = spec?.parts('imagePullSecrets') ?? [];
  const absent = absentPullSecret(pod, secrets, cluster);
  const lostSecret = changeBefore(pod, cluster)?.differences.some(({ label }) =>
    /imagePullSecrets|serviceAccount/.test(label),
  );
  if (!absent && !lostSecret && isMisspelt(found, before ?? neighbourImage(pod, found, cluster), reason.last.message))
    return podDefectOf('image-name', pod, ofImage, cluster);
  const named = secrets.find((each) => each.string('name') === absent) ?? secrets[0];
  const wrong = {
    part: named?.part('name') ?? spec?.part('imagePullSecrets'),
    found: absent ? `${absent}, which does not exist` : named?.string('name'),
    expected: `a pull secret for ${registryOf(found) ?? 'the registry'}`,
    changed: /imagePullSecrets|serviceAccount|\.image$/,
  };
  return podDefectOf('image-credentials', pod, wrong, cluster);
}

function absentPullSecret(pod: Entity, secrets: readonly Part[], cluster: Cluster): string | undefined {
  const isAbsent = (name: string | undefined): boolean =>
    !!name && lookUp(entity('Secret', name, pod.namespace), cluster).is === 'absent';
  const warning = cluster.observations(pullSecretAbsent).find((each) => each.pod?.name === pod.name);
  return warning?.fields.secret ?? secrets.map((each) => each.string('name')).find(isAbsent);
}

/**
 * A running image from the same folder of the registry, to compare a name with. None if this image is named after its
 * workload, as it is then unlikely to be misspelt.
 */
function neighbourImage(pod: Entity, image: string | undefined, cluster: Cluster): string | undefined {
  if (!image || repositoryOf(image).endsWith(`/${cluster.workloadOf(pod).name}`)) return undefined;
  return cluster.derive(runningByFolder).get(folderOf(repositoryOf(image)));
}

function runningByFolder(cluster: Cluster): Map<string, string> {
  const images = cluster
    .all('Pod')
    .filter(isReady)
    .flatMap((pod) => pod.string('spec', 'containers', 0, 'image') ?? []);
  return new Map(images.map((image) => [folderOf(repositoryOf(image)), image]));
}

function folderOf(repository: string): string {
  return repository.slice(0, repository.lastIndexOf('/') + 1).slice(0, -1);
}

function repositoryOf(image: string): string {
  return image.replace(/@.*|:[^/]*$/, '').replace(/^(?:index\.)?docker\.io\/(?:library\/)?/, '');
}

/**
 * Whether "access denied" rather means a wrong name. Registries answer alike for a missing repository and a private
 * one.
 */
function isMisspelt(image: string | undefined, before: string | undefined, answer: string): boolean {
  if (!image) return false;
  const repository = repositoryOf(image);
  // Docker Hub's official images are all public.
  if (!repository.includes('/')) return /repository does not exist|access to the resource is denied/.test(answer);
  if (!before || registryOf(before) !== registryOf(image) || repositoryOf(before) === repository) return false;
  const [folder, earlierFolder] = [folderOf(repository), folderOf(repositoryOf(before))];
  const lastWord = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
  return folder === earlierFolder || nearest(lastWord(folder), [lastWord(earlierFolder)]).length > 0;
}

/**
 * Gives a pull's defect to the DNS or certificate finding that explains it, if that error is seen only in pulls from
 * that registry.
 */
export function nameRegistryDefects(ranked: readonly Judged[]): Judged[] {
  for (const pull of ranked.filter(
    ({ id, defect }) => id === 'image/pull-failed' && defect?.type.startsWith('registry-'),
  )) {
    const host = registryOf(pull.defect?.found)?.replace(/:\d+$/, '');
    const isOfRegistry = ({ first: { message } }: Observation): boolean =>
      /pull|pinging/i.test(message) || (host !== undefined && message.includes(host));
    for (const cause of pull.causes) {
      if (
        cause.role !== 'cause' ||
        cause.defect ||
        !/^(?:dns|certs)\//.test(cause.id) ||
        !cause.basis.every(isOfRegistry)
      )
        continue;
      cause.defect = pull.defect;
      cause.title += `, so ${qualifiedName(pull.defect!.object)} cannot pull its image`;
      cause.entities = uniqueEntities([...cause.entities, ...pull.entities]);
    }
  }
  return [...ranked];
}
