// The form in which `describe` prints custom resources: the object itself, with its keys spelled as words.
import { cited, type DraftObject, type DraftValue } from './draft.ts';
import { find, flattened, lineOf, type Field } from './fields.ts';

// A list's items have no mark, so `Conditions` with one item looks like a map. These keys are known to be lists.
const LISTS =
  /^(?:Conditions|History|Versions|Related Objects|Owner References|Addresses|Node Statuses|Managed Fields|Taints|Tolerations|Catalog Health|Bundle Lookups|Plan|Requirement Status|Available Updates|Generations|Overrides|Failures|Outages|Successes|Parent Refs|Backend Refs|Rules|Matches|Parents|Listeners)$/;
const HEAD = /^(?:Name|Namespace|Labels|Annotations|Events|Kind)$/;

export function isGenericForm(fields: readonly Field[]): boolean {
  return flattened(fields).some(
    ({ key, value, children }) =>
      key === 'API Version' ||
      key === 'Last Transition Time' ||
      (/^(?:Spec|Status)$/.test(key) && value === '' && children.length > 0),
  );
}

export function describedGenerically(fields: readonly Field[]): DraftObject {
  if (find(fields, 'API Version', 'Metadata', 'Spec') ?? find(fields, 'Status')?.children[0]) {
    return mapFrom(fields.filter(({ key }) => !HEAD.test(key)));
  }
  // An excerpt from below Status.
  if (find(fields, 'Conditions'))
    return { status: mapFrom(fields.filter(({ key }) => !HEAD.test(key) && !OF_CONDITION.test(key))) };
  const ofConditions = flattened(fields).filter(({ key }) => OF_CONDITION.test(key));
  return { status: { conditions: itemsOf(ofConditions).map((item) => cited(mapFrom(item), item[0])) } };
}

const OF_CONDITION = /^(?:Last \w+ Time|Message|Reason|Status|Type)$/;

export function mapFrom(fields: readonly Field[]): DraftObject {
  return Object.fromEntries(
    fields.filter(({ key }) => key !== '').map((field) => [apiName(field.key), cited(valueOf(field), field)]),
  );
}

/** `Last Transition Time` was `lastTransitionTime`, and `Provider ID` was `providerID`. */
function apiName(key: string): string {
  if (!/^[A-Za-z\d ]+$/.test(key)) return key;
  const [first = '', ...others] = key.split(' ');
  return first.toLowerCase() + others.join('');
}

function valueOf({ key, value, children }: Field): DraftValue {
  if (children.length === 0) return scalar(key, value);
  if (value !== '') return [value, ...flattened(children).map(lineOf)].join('\n');
  if (children.every((child) => child.key === '')) return children.map((child) => cited(child.value, child));
  const items = itemsOf(children);
  return items.length > 1 || LISTS.test(key) ? items.map((item) => cited(mapFrom(item), item[0])) : mapFrom(children);
}

function scalar(key: string, value: string): DraftValue {
  if (value === '' || value === '<nil>') return undefined;
  if (value === 'true' || value === 'false') return value === 'true';
  return /^-?\d{1,15}$/.test(value) && !/Version$|^Name$|^Message$/.test(key) ? Number(value) : value;
}

// An item ends where a key comes again. Keys are sorted, so a condition also ends with its Type.
function itemsOf(fields: readonly Field[]): Field[][] {
  const items: Field[][] = [];
  const endsWithType = fields.filter(({ key }) => key === 'Type').length > 1 && fields[0]?.key !== 'Type';
  let keys = new Set<string>();
  for (const field of fields) {
    if (items.length === 0 || keys.has(field.key) || (endsWithType && keys.has('Type') && field.key < 'Type')) {
      items.push([]);
      keys = new Set();
    }
    items.at(-1)!.push(field);
    if (field.key !== '') keys.add(field.key);
  }
  return items;
}
