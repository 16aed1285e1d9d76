// The output formats of `get`.
import { goText } from '../../formats/go-values.ts';
import { alignRows } from '../../formats/table.ts';
import { qualifiedKind } from '../../kube/kinds.ts';
import { UsageError } from '../../model/errors.ts';
import type { Json, JsonObject } from '../../model/json.ts';
import { printable } from '../../model/words.ts';
import { column, tabulate, type Column } from '../columns/column.ts';
import { columnsOf } from '../columns/index.ts';
import { joinOrNone, nameOf, namespaceOf, NONE, pairsAt, textAt } from '../fields.ts';
import type { KindGroup, ObjectSelection } from '../select/objects.ts';
import type { Bundle } from '../store/bundle.ts';
import { compileField, compileJsonPath, findJsonPath } from '../templates/jsonpath.ts';
import { serialise } from './serialise.ts';

export interface PrintOptions {
  /** As `oc`'s `-o`: `wide`, `name`, `json`, `yaml`, `jsonpath=…`, `custom-columns=…`, `go-template=…`. */
  output?: string;
  allNamespaces?: boolean;
  noHeaders?: boolean;
  showKind?: boolean;
  showLabels?: boolean;
  /** Label keys, each to be shown as a column. */
  labelColumns?: string[];
}

export function isTable(output = ''): boolean {
  return output === '' || output === 'wide';
}

/** `columns` replaces each kind's own in a table. */
export async function printSelection(
  bundle: Bundle,
  selection: ObjectSelection,
  options: PrintOptions,
  columns?: Column[],
): Promise<string> {
  const { groups, severalKinds } = selection;
  if (isTable(options.output)) {
    const showKind = options.showKind || severalKinds;
    const tables = groups.map((group) => printTable(bundle, group, { ...options, showKind }, columns));
    return tables.join(options.noHeaders ? '' : '\n');
  }
  const [, format = '', argument] = /^([^=]*)(?:=(.*))?$/s.exec(options.output ?? '') ?? [];
  const items = groups.flatMap(({ objects }) => objects);
  if (format === 'name') return printable(groups.flatMap(namesOf).join(''));
  if (format === 'custom-columns') return printCustomColumns(items, argument ?? '', options);
  const render = await rendererOf(format, argument);
  if (selection.single && items.length <= 1) return items[0] ? render(items[0]) : '';
  return render({ apiVersion: 'v1', items, kind: 'List', metadata: { resourceVersion: '' } });
}

async function rendererOf(
  format: string,
  template: string | undefined,
): Promise<(value: Json) => string | Promise<string>> {
  if (format === 'json' || format === 'yaml') return (value) => serialise(value, format);
  if (!['jsonpath', 'jsonpath-as-json', 'go-template', 'template'].includes(format)) {
    throw new UsageError(
      `there is no output format "${format}". Use wide, name, json, yaml, jsonpath=…, jsonpath-as-json=…, custom-columns=… or go-template=….`,
    );
  }
  if (!template) throw new UsageError(`-o ${format} needs a template: -o ${format}=TEMPLATE.`);
  if (format === 'jsonpath') return compileJsonPath(template);
  if (format === 'jsonpath-as-json') return (value) => serialise(findJsonPath(template, value), 'json');
  return (await import('../templates/go-template.ts')).compileObjectTemplate(template);
}

function namesOf({ resource, objects }: KindGroup): string[] {
  return objects.map((object) => `${qualifiedKind(resource)}/${nameOf(object)}\n`);
}

function printTable(bundle: Bundle, { resource, objects }: KindGroup, options: PrintOptions, given?: Column[]): string {
  const own = (given ?? columnsOf(bundle, resource, objects)).filter(({ wide }) => !wide || options.output === 'wide');
  const withKind = ({ name, cell }: Column): Column =>
    column(name, name === 'Name' ? (object, now) => `${qualifiedKind(resource)}/${cell(object, now)}` : cell);
  const columns = [
    ...(options.allNamespaces && resource.namespaced ? [column('Namespace', namespaceOf)] : []),
    ...(options.showKind ? own.map(withKind) : own),
    ...(options.labelColumns ?? []).map((key) =>
      column(key.replace(/.*\//, ''), (object) => textAt(object, 'metadata', 'labels', key)),
    ),
    ...(options.showLabels ? [column('Labels', (object) => joinOrNone(pairsAt(object, 'metadata', 'labels')))] : []),
  ];
  return tabulate(columns, objects, bundle.now, options.noHeaders);
}

function printCustomColumns(objects: JsonObject[], specification: string, { noHeaders }: PrintOptions): string {
  const columns = specification.split(/,(?![^[]*\])/).map((written) => {
    const [, header, path] = /^([^:]*):(.+)$/s.exec(written) ?? [];
    if (header === undefined || !path)
      throw new UsageError(`cannot read the custom column "${written}". Write HEADER:.path.to.field.`);
    return { header, find: compileField(path) };
  });
  const cell = (values: Json[]): string => (values.length > 0 ? values.map(goText).join(',') : NONE);
  const rows = objects.map((object) => columns.map(({ find }) => cell(find(object))));
  return alignRows(noHeaders ? rows : [columns.map(({ header }) => header), ...rows]);
}
