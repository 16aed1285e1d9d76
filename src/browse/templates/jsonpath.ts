// kubectl's JSONPath templates: text with `{path}`, `{"text"}` and `{range path}…{end}` in it.
import type { Json } from '../../model/json.ts';
import { toJson } from '../print/serialise.ts';
import { badTemplate, closingIndex, compileOperand, compilePath, type Finder } from './path-steps.ts';

type Part = string | { find: Finder; body?: Part[] };

export function compileJsonPath(template: string): (root: Json) => string {
  const parts = parseParts(template);
  return (root) => render(parts, root);
}

/** The values that each `{path}` of the template finds, for `-o jsonpath-as-json`. */
export function findJsonPath(template: string, root: Json): Json[] {
  return parseParts(template).flatMap((part) => (typeof part === 'string' ? [] : part.find(root)));
}

/** A path as `--sort-by` and custom columns take it: the braces and the first dot are optional. */
export function compileField(field: string): Finder {
  const path = field.trim().replace(/^\{(.*)\}$/s, '$1');
  return compilePath(/^[.$[]/.test(path) ? path : `.${path}`);
}

function parseParts(template: string): Part[] {
  const top: Part[] = [];
  const open = [top];
  for (let index = 0; index < template.length;) {
    const parts = open.at(-1) ?? top;
    const start = template.indexOf('{', index);
    parts.push(template.slice(index, start < 0 ? undefined : start));
    if (start < 0) break;
    index = closingIndex(template, start, '}') + 1;
    const action = template.slice(start + 1, index - 1).trim();
    if (action === 'end') {
      if (open.pop() === top) throw badTemplate('{end} has no {range}');
    } else if (/^range\b/.test(action)) {
      const body: Part[] = [];
      parts.push({ find: compilePath(action.slice('range'.length)), body });
      open.push(body);
    } else {
      parts.push({ find: compileOperand(action) });
    }
  }
  return top;
}

function render(parts: Part[], current: Json): string {
  return parts
    .map((part) => {
      if (typeof part === 'string') return part;
      const { find, body } = part;
      if (body)
        return find(current)
          .map((item) => render(body, item))
          .join('');
      return find(current).map(show).join(' ');
    })
    .join('');
}

function show(value: Json): string {
  return typeof value === 'object' ? toJson(value) : String(value);
}
