import { formatCount, plural, shorten } from '../../model/words.ts';
import type { Likeness, Similar } from '../triage/similar.ts';
import { minuteOf, type TextLine } from '../wording.ts';

const SHOWN_EVIDENCE = 2;
const INDENT = ' '.repeat(6);

export function similarLines({
  cause,
  ignoredNoise,
  duplicates,
  withSameCause,
  passingRuns,
  runs,
  bugs,
}: Similar): TextLine[] {
  const section = (heading: string, lines: TextLine[]): TextLine[] =>
    lines.length > 0 ? ['', { heading }, ...lines] : [];
  const others = withSameCause > duplicates ? `, and ${formatCount(withSameCause)} in all have that cause` : '';
  const found =
    runs.length + bugs.length > 0
      ? `${plural(duplicates, 'stored run')} failed the same way${others}.`
      : 'No stored run or bug is like it.';
  return [
    `${cause ? `Its cause is ${cause}.` : 'No diagnosis explains it.'} ${found}`,
    ...(ignoredNoise.length > 0
      ? [`Ignored as noise: ${plural(ignoredNoise.length, 'message')} that runs also survive.`]
      : []),
    ...(passingRuns === 0 && runs.length > 0
      ? ['No passing run is stored, so some of what is shared may be noise.']
      : []),
    ...section(
      'BUGS',
      bugs.flatMap((bug) => likenessLines(bug, [bug.key, bug.status, shorten(bug.title, 80)])),
    ),
    ...section(
      'RUNS',
      runs.flatMap((run) => likenessLines(run, [minuteOf(run.finished), run.job])),
    ),
  ];
}

function likenessLines(match: Likeness & { url: string; cause: string }, label: string[]): TextLine[] {
  const { score, verdict, sameCause, shared, url, cause } = match;
  const more = shared.length - SHOWN_EVIDENCE;
  const details = [
    url,
    cause && `${sameCause ? 'same cause' : 'its cause'}: ${cause}`,
    ...shared.slice(0, SHOWN_EVIDENCE).map((trait) => `shared: ${trait}`),
    more > 0 && `and ${more} more`,
  ];
  return [
    { heading: [score.toFixed(2), verdict, ...label].filter(Boolean).join('  ') },
    ...details.flatMap((detail) => (detail ? INDENT + detail : [])),
  ];
}
