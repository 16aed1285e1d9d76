// The descriptions of namespaces with their quotas and limit ranges, of settings, and of accounts and their rights.
import { groupBy } from '../../../model/collections.ts';
import { orNone } from '../partial.ts';
import { signingStatus } from '../tables/machines.ts';
import { items } from '../tables/table.ts';
import { conditionsOf, listOf, phaseOf } from './common.ts';
import { cited, flagOf, numberOf, parsed, textOf, type DraftObject, type DraftValue, type Related } from './draft.ts';
import { find, flattened, lineOf, runsOf, tableRows, type Field } from './fields.ts';

export function describedNamespace(fields: readonly Field[]): DraftObject {
  return { status: { phase: phaseOf(fields), conditions: conditionsOf(fields) } };
}

export function limitsOfNamespace(fields: readonly Field[]): Related[] {
  const namespace = find(fields, 'Name')?.value;
  const section = (heading: RegExp): Field | undefined => fields.find((field) => heading.test(lineOf(field)));
  const named = (kind: string, heading: RegExp, read: (own: Field[]) => DraftObject): Related[] =>
    runsOf(section(heading)?.children, ({ key }) => key === 'Name').map((own) => {
      return { kind, name: own[0].value, namespace, at: own[0], draft: read(own) };
    });
  // kubectl prints the rows of all limit ranges in one table, without their names.
  const ranges = section(/^Resource Limits$/);
  return [
    ...named('ResourceQuota', /^(?:Resource Quotas|Quota:)$/, describedQuota),
    ...named('LimitRange', /^Resource limits:$/, describedLimitRange),
    ...(ranges
      ? [{ kind: 'LimitRange', name: undefined, namespace, at: ranges, draft: describedLimitRange([ranges]) }]
      : []),
  ];
}

export function describedQuota(fields: readonly Field[]): DraftObject {
  const amounts = flattened(fields).flatMap((field) => {
    const [, resource, used, hard] = /^([a-z][\w./-]*)\s+(\d\S*)\s+(\d\S*)$/.exec(lineOf(field)) ?? [];
    return resource ? [{ resource, used: cited(used, field), hard: cited(hard, field) }] : [];
  });
  const hard = Object.fromEntries(amounts.map((amount) => [amount.resource, amount.hard]));
  return {
    spec: { hard, scopes: parsed(find(fields, 'Scopes'), items) },
    status: { hard, used: Object.fromEntries(amounts.map(({ resource, used }) => [resource, used])) },
  };
}

export const LIMIT_ROW = /^(?:Container|Pod|PersistentVolumeClaim|openshift\.io\/\w+)\s+\S+(?:\s+[\d-]\S*){5}$/;
const LIMIT_COLUMNS = ['min', 'max', 'defaultRequest', 'default', 'maxLimitRequestRatio'];

export function describedLimitRange(fields: readonly Field[]): DraftObject {
  const rows = flattened(fields)
    .filter((field) => LIMIT_ROW.test(lineOf(field)))
    .map((field) => ({ field, cells: lineOf(field).split(/\s+/) }));
  const limits = [...groupBy(rows, ({ cells }) => cells[0])].map(([type, own]) => {
    const bounds = LIMIT_COLUMNS.map((column, at) => {
      const set = own.filter(({ cells }) => cells[at + 2] !== '-');
      return [
        column,
        Object.fromEntries(set.map(({ cells, field }) => [cells[1]!, cited(cells[at + 2], field)])),
      ] as const;
    });
    return cited({ type, ...Object.fromEntries(bounds) }, own[0].field);
  });
  return { spec: { limits: limits.length > 0 ? limits : undefined } };
}

export function describedPriorityClass(fields: readonly Field[]): DraftObject {
  return {
    value: numberOf(find(fields, 'Value')),
    globalDefault: flagOf(find(fields, 'GlobalDefault')),
    preemptionPolicy: textOf(find(fields, 'PreemptionPolicy')),
  };
}

export function describedSigningRequest(fields: readonly Field[]): DraftObject {
  return {
    spec: { username: textOf(find(fields, 'Requesting User')), signerName: textOf(find(fields, 'Signer')) },
    status: parsed(find(fields, 'Status'), signingStatus),
  };
}

/** A section that `====` underlines. Its values are printed as they are, so it is one field with all of its rows. */
function section(fields: readonly Field[], heading: string): Field | undefined {
  return fields.find((field) => lineOf(field) === heading);
}

function part({ rows }: Field, from: number, to: number): Field {
  return { key: '', value: '', rows: rows.slice(from, to), children: [] };
}

export function describedConfigMap(fields: readonly Field[]): DraftObject {
  const data = section(fields, 'Data');
  // What looked like another tool's prefix is a part of the value here.
  const lines = data?.rows.map(({ text, prefixed }) => prefixed ?? text) ?? [];
  const starts = lines.flatMap((line, at) =>
    /^[\w.-]+:$/.test(line.trim()) && lines[at + 1]?.trim() === '----' ? [at] : [],
  );
  const entries = starts.map((start, index) => {
    const end = starts[index + 1] ?? lines.length;
    const value = lines
      .slice(start + 2, end)
      .join('\n')
      .trimEnd();
    const held = part(data!, value === '' ? start : start + 2, end);
    return [lines[start]!.trim().slice(0, -1), cited(value, held)] as const;
  });
  return { data: cited(orNone(Object.fromEntries(entries)), data), binaryData: keysIn(section(fields, 'BinaryData')) };
}

export function describedSecret(fields: readonly Field[]): DraftObject {
  return { type: textOf(find(fields, 'Type')), data: keysIn(section(fields, 'Data')) };
}

// `password:  14 bytes`. Only a token's value is ever printed, and it is not kept.
function keysIn(data: Field | undefined): DraftValue {
  const entries = data?.rows.flatMap(({ text }, at) => {
    const key = /^\s*([\w.-]+):\s/.exec(text)?.[1];
    return key ? [[key, cited('', part(data, at, at + 1))] as const] : [];
  });
  return cited(orNone(Object.fromEntries(entries ?? [])), data);
}

export function describedAccount(fields: readonly Field[]): DraftObject {
  const secrets = (key: string): DraftValue => listOf(find(fields, key), (text) => ({ name: text.split(' ')[0] }));
  return { imagePullSecrets: secrets('Image pull secrets'), secrets: secrets('Mountable secrets') };
}

/** kubectl prints a rule for each resource, as `deployments.apps/scale  []  [cart]  [patch]`. */
export function describedRole(fields: readonly Field[]): DraftObject {
  const heading = find(fields, 'PolicyRule');
  const rules = tableRows(heading?.children).map(([, field]) => {
    const [, resource, group = '', subresource = '', ...lists] =
      /^(?:([^\s./[]+)(?:\.([^\s/]+))?(\/\S+)?\s+)?\[(.*?)\]\s+\[(.*?)\]\s+\[(.*)\]$/.exec(lineOf(field)) ?? [];
    const [nonResourceURLs, resourceNames, verbs] = lists.map((list) => list?.match(/\S+/g) ?? undefined);
    const named = resource ? { apiGroups: [group], resources: [resource + subresource] } : {};
    return verbs && cited({ ...named, nonResourceURLs, resourceNames, verbs }, field);
  });
  return { rules: cited(rules, heading) };
}

export function describedBinding(fields: readonly Field[]): DraftObject {
  const [role, heading] = [find(fields, 'Role'), find(fields, 'Subjects')];
  const subjects = tableRows(heading?.children).map(([[kind, name, namespace], field]) =>
    cited({ kind, name, namespace }, field),
  );
  const roleRef = { kind: textOf(find(role?.children, 'Kind')), name: textOf(find(role?.children, 'Name')) };
  return { roleRef: cited(roleRef, role), subjects: cited(subjects, heading) };
}
