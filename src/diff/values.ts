import { shorten } from '../model/words.ts';

const MOST_CHARACTERS = 200;
const LEAD_CHARACTERS = 40;
// Certificates, ids, digests and times, which differ without anybody having changed anything.
const INCIDENTAL =
  /-----BEGIN [^-]*-----[^]*?(?:-----END [^-]*-----|$)|[\w+/]{120,}=*|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:[\d.]+/g;

/** What to show of a field's two values: the part that differs. Undefined if they are as good as equal. */
export function differingValues(
  good: string | undefined,
  bad: string | undefined,
): [string | null, string | null] | undefined {
  if (good === bad) return undefined;
  const [was, is] = [good, bad].map((value) => value?.replace(INCIDENTAL, '…').replace(/…(?:\s*…)+/g, '…'));
  if (was === is) return undefined;
  const [lost, gained] = [linesOnlyIn(was, is), linesOnlyIn(is, was)];
  if (lost === '' && gained === '' && was !== undefined && is !== undefined) return undefined;
  let common = 0;
  while (common < lost.length && lost[common] === gained[common]) common++;
  const show = (text: string): string =>
    shorten(common > 2 * LEAD_CHARACTERS ? `…${text.slice(common - LEAD_CHARACTERS)}` : text, MOST_CHARACTERS);
  return [was === undefined ? null : show(lost), is === undefined ? null : show(gained)];
}

function linesOnlyIn(own = '', other = ''): string {
  const theirs = new Set(other.split('\n'));
  return own
    .split('\n')
    .filter((line) => !theirs.has(line))
    .join(' ');
}
