// What the text report lists below its leading findings.
import { groupBy, maxBy } from '../model/collections.ts';
import type { Problem } from '../model/evidence.ts';
import type { Change, Finding, Report } from '../model/report.ts';
import { plural } from '../model/words.ts';
import { nodeShortener } from './node-names.ts';
import * as say from './phrases.ts';
import { shortenPath } from './text-layout.ts';

export interface FooterPart {
  label: string;
  items: string[];
  /** With one, the items stand side by side. */
  separator?: string;
  /** How many more there are. */
  hidden?: number;
}

interface Space {
  all: boolean;
  /** The width of a line. */
  room: number;
  /** How many items a part may have. */
  listed: number;
}

const MANY = 5;
const MOST_CLIENTS = 2;
const NAMES_PER_ITEM = 2;

export function footerOf(report: Report, detailed: readonly Finding[], { all, room, listed }: Space): FooterPart[] {
  const { cluster, coverage, findings } = report;
  const shortened = all ? (text: string): string => text : nodeShortener(cluster);
  const part = (label: string, items: string[], most = listed, separator?: string): FooterPart => ({
    label,
    items: items.slice(0, most),
    separator,
    hidden: items.length - most,
  });
  const titled = (finding: Finding): string => {
    const when = say.whenPhrase(finding, cluster);
    return shortened(
      `${finding.role === 'cause' ? '' : `${finding.role}: `}${finding.title}${when ? ` (${when})` : ''}`,
    );
  };
  const others = all ? [] : say.leadingRoots(findings).filter((root) => !detailed.includes(root));
  const crowds = say.crowdsOf(say.rootsOf(findings)).map((crowd) => say.crowdPhrase(crowd, cluster));
  const benign = all ? [] : findings.filter(({ role }) => role === 'benign');
  const changes = all ? report.changes : report.changes.filter((change) => !isExplained(change, detailed));
  const nearest = changes.toSorted((a, b) => Number(a.involved ?? 0) - Number(b.involved ?? 0)).slice(-listed);
  const changed = changes
    .filter((change) => nearest.includes(change))
    .map((change) => shortened(`${say.clockText(change.time, cluster.gatheredAt)} ${say.changePhrase(change)}`));
  const checked = say.checkedPhrase(report);
  const asides = benign.filter(({ latent }) => !latent).map((each) => ({ ...each, title: shortened(each.title) }));
  return [
    part('ALIKE', crowds),
    part('ALSO', others.filter(({ status }) => status !== 'recovered').map(titled)),
    part('EARLIER', others.filter(({ status }) => status === 'recovered').map(titled)),
    part('CHILD RUNS', (cluster.job?.children ?? []).map(say.childPhrase)),
    { label: 'CHANGED', items: changed, hidden: changes.length - changed.length },
    part('FIRING', say.firingPhrases(cluster), listed * NAMES_PER_ITEM, say.SEPARATOR),
    part('API CLIENTS', (cluster.apiClients ?? []).map(say.clientPhrase), all ? listed : MOST_CLIENTS),
    part('RISKS', benign.filter(({ latent }) => latent).map(say.riskPhrase)),
    part('SET ASIDE', asides.length > 0 ? [setAsideLine(asides, room)] : []),
    part('CHECKED', checked ? [checked] : []),
    part('NOT PARSED', say.notUnderstoodPhrases(report)),
    part('NOT GATHERED', coverage.notGathered.map(shortened), listed, '; '),
    part('NOT READ', all ? coverage.problems.map(problemPhrase) : foldedProblems(coverage.problems)),
  ];
}

function isExplained({ source, fields = [] }: Change, shown: readonly Finding[]): boolean {
  return (
    source === 'revision' && shown.some(({ explanation }) => fields.every(({ field }) => explanation.includes(field)))
  );
}

/**
 * One line for the benign findings: a reason that many share, or one finding with its reason, or as many whole titles
 * as fit.
 */
function setAsideLine(benign: readonly Finding[], room: number): string {
  const [{ title, benignBecause = '' }, ...alike] = maxBy(
    [...groupBy(benign, (each) => each.benignBecause).values()],
    ({ length }) => length,
  )!;
  const others = benign.length > 1 ? ` ${benign.length - 1} more with --all` : '';
  const reasoned =
    alike.length + 1 >= MANY
      ? `${benign.length} findings (--all), ${alike.length + 1} for one reason: ${benignBecause.replace(/^It /, 'it ')}`
      : `${title}. ${benignBecause}${others}`;
  if (reasoned.length <= room) return reasoned;
  const isOngoing = (kind: Finding[]): number => Number(kind.some(({ status }) => status === 'active'));
  const kinds = [...groupBy(benign, ({ id }) => id).values()].sort(
    (a, b) => isOngoing(b) - isOngoing(a) || b.length - a.length,
  );
  const line = (titles: string[]): string => {
    const rest = benign.length - titles.length;
    const counted = titles.length === 0 ? plural(rest, 'finding') : `${rest} more`;
    return `${[...titles, ...(rest > 0 ? [counted] : [])].join('; ')} (--all says why)`;
  };
  const titles: string[] = [];
  for (const [first] of kinds) if (line([...titles, first.title]).length <= room) titles.push(first.title);
  return line(titles);
}

function problemPhrase({ file, reason }: Problem): string {
  return file ? `${shortenPath(file, 60)}: ${reason}` : reason;
}

/** One for each way in which files failed. */
function foldedProblems(problems: readonly Problem[]): string[] {
  return [...groupBy(problems, ({ reason }) => reason.split(':', 1)[0]).values()].map(
    ([first, ...more]) =>
      `${more.length > 0 ? `${plural(more.length + 1, 'file')}, such as ` : ''}${problemPhrase(first)}`,
  );
}
