// The names that a shell may complete.
import { resourceId } from '../../kube/kinds.ts';
import { nameOf } from '../fields.ts';
import { containersOf, loggedPod } from '../logs/container.ts';
import type { Bundle } from '../store/bundle.ts';
import { journalFiles, unitOf } from './node-logs.ts';

export interface CompletionPlace {
  bundle: Bundle;
  namespace: string;
}

const WORKLOADS = ['daemonset', 'deployment', 'job', 'replicaset', 'statefulset'];

export function objectNames({ bundle, namespace }: CompletionPlace, type: string): string[] {
  const query = { namespace, skipKeys: ['spec', 'status', 'data', 'managedFields'] };
  return bundle.kinds.resolve(type).flatMap((resource) => bundle.list(resource, query).items.map(nameOf));
}

/** For the operands of `get`: a type, the last of `a,b`, a name after a type, or `TYPE/NAME`. */
export function typesOrNames(place: CompletionPlace, [first]: string[], word: string): string[] {
  if (word.includes('/')) return pairs(place, word);
  if (first && !first.includes('/')) return objectNames(place, first);
  const { kinds } = place.bundle;
  const earlier = word.slice(0, word.lastIndexOf(',') + 1);
  const gathered = kinds.all().filter((resource) => kinds.isGathered(resource));
  // A kind is offered with its group where its plain name means another.
  const types = gathered.map((each) =>
    word.includes('.') || kinds.resolve(each.plural)[0] !== each ? resourceId(each) : each.plural,
  );
  return ['all', ...types].map((type) => earlier + type);
}

export function podsOrWorkloads(place: CompletionPlace, word: string): string[] {
  if (word.includes('/')) return pairs(place, word);
  const pods = objectNames(place, 'pods');
  return pods.some((pod) => pod.startsWith(word)) ? pods : WORKLOADS.flatMap((type) => pairs(place, `${type}/`));
}

export async function containerNames({ bundle, namespace }: CompletionPlace, pod: string): Promise<string[]> {
  const name = pod.replace(/^.*\//, '');
  return containersOf(await loggedPod(bundle, namespace, name, bundle.objects('Pod', { namespace, name })[0]));
}

export async function unitNames({ bundle }: CompletionPlace): Promise<string[]> {
  return (await journalFiles(bundle)).map(unitOf);
}

function pairs(place: CompletionPlace, word: string): string[] {
  const type = word.slice(0, word.indexOf('/'));
  return objectNames(place, type).map((name) => `${type}/${name}`);
}
