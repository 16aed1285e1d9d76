import { parseTime } from '../../formats/time.ts';
import { UsageError } from '../../model/errors.ts';
import { arrayAt, isObject, stringAt, valueAt, type Json } from '../../model/json.ts';
import type { Time } from '../../model/time.ts';

export interface LinkedQuery {
  text: string;
  since?: Time;
  until?: Time;
}

/** The first query of a link to Grafana's Explore page, with its time range. Other text is a query already. */
export function fromGrafanaLink(text: string): LinkedQuery {
  if (!/^https?:\/\//.test(text)) return { text };
  const pane = firstPane(text);
  // Until Grafana 8 a pane was [from, to, source, query…].
  const [from, to, , ...queries] = Array.isArray(pane)
    ? pane
    : [valueAt(pane, 'range', 'from'), valueAt(pane, 'range', 'to'), undefined, ...arrayAt(pane, 'queries')];
  const expression = queries.map((query) => stringAt(query, 'expr')).find(Boolean);
  if (!expression)
    throw new UsageError("the link holds no query. Give LogQL, or the whole address of Grafana's Explore page.");
  return { text: expression, since: fixedTime(from), until: fixedTime(to) };
}

function firstPane(link: string): Json | undefined {
  try {
    const parameters = new URL(link).searchParams;
    const panes = JSON.parse(parameters.get('panes') ?? 'null') as Json;
    return isObject(panes) ? Object.values(panes)[0] : (JSON.parse(parameters.get('left') ?? 'null') as Json);
  } catch {
    return undefined;
  }
}

// `now-1h` meant the moment when the link was made, which it does not tell.
function fixedTime(value: Json | undefined): Time | undefined {
  if (typeof value !== 'string') return undefined;
  return /^\d+$/.test(value) ? Number(value) : parseTime(value);
}
