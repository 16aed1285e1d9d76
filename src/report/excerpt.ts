import type { Evidence } from '../model/evidence.ts';
import { squeeze } from './text-layout.ts';

// The kubelet's or the journal's stamp, then the program's own.
const STAMPS =
  /^(?:\d{4}-\S+Z |\w{3} +\d+ [\d:.]+ (?:\S+ (?=\S+: ))?)?(?:\d{4}-\S+Z\|\d+\||[IWEF]\d{4} [\d:.]+ +\d+ \S+\] |time="[^"]*" )?/;
const LEAD = 20;

/** As much of a citation as fits on a screen's line: the message that matched matters more than what is before it. */
export function excerptOf({ text, matchAt = 0 }: Evidence, most: number): string {
  const stamps = Math.min(STAMPS.exec(text)![0].length, matchAt || text.length - 1);
  const fromMatch = Math.min(matchAt - LEAD, text.length - most + 1);
  const start = text.length - stamps <= most ? stamps : Math.max(stamps, fromMatch);
  const shown = `${start > stamps ? '…' : ''}${text.slice(start)}`.replace(/&#34;|&quot;/g, '"').replace(/&#xA;/g, ' ');
  if (shown.length <= most) return shown;
  // With no match to go by, the end of an error chain is its reason.
  return start > stamps ? `${shown.slice(0, most - 1)}…` : squeeze(shown, most);
}
