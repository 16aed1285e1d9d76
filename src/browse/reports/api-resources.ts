import { alignRows, type Cell } from '../../formats/table.ts';
import { joinApiVersion, resourceId } from '../../kube/kinds.ts';
import { compareText } from '../../model/collections.ts';
import { printable } from '../../model/words.ts';
import type { Reply } from '../reply.ts';
import type { Bundle } from '../store/bundle.ts';
import type { ListingOptions } from './listing.ts';

export interface ApiResourceOptions extends ListingOptions {
  /** Also the kinds that are known but were not gathered. */
  all?: boolean;
  apiGroup?: string;
  namespaced?: boolean;
}

export function apiResources(
  bundle: Bundle,
  { all, apiGroup, namespaced, output, noHeaders }: ApiResourceOptions = {},
): Reply {
  const { kinds } = bundle;
  const resources = kinds
    .all()
    .filter(
      (each) =>
        (all || kinds.isGathered(each)) &&
        (apiGroup ?? each.group) === each.group &&
        (namespaced ?? each.namespaced) === each.namespaced,
    )
    .sort((a, b) => compareText(a.group, b.group) || compareText(a.plural, b.plural));
  if (output === 'name') return { text: printable(resources.map((each) => `${resourceId(each)}\n`).join('')) };
  const isWide = all || output === 'wide';
  const header = [
    'NAME',
    'SHORTNAMES',
    'APIVERSION',
    'NAMESPACED',
    'KIND',
    ...(isWide ? ['GATHERED', 'CATEGORIES'] : []),
  ];
  const rows = resources.map((each): Cell[] => [
    each.plural,
    each.shortNames.join(','),
    joinApiVersion(each),
    each.namespaced,
    each.kind,
    ...(isWide ? [kinds.isGathered(each), each.categories.join(',')] : []),
  ]);
  return { text: alignRows(noHeaders ? rows : [header, ...rows]) };
}
