// A comparison, for a terminal.
import { groupBy } from '../model/collections.ts';
import { qualifiedName } from '../model/entity.ts';
import { formatDuration } from '../model/time.ts';
import { formatCount, plural } from '../model/words.ts';
import { shortenPath, squeeze, type Screen, type Style } from '../report/text-layout.ts';
import type {
  CitedLine,
  Diff,
  LateLine,
  LinePlace,
  LoneFinding,
  LoneLine,
  ObjectChange,
  Parting,
  SharedLine,
  SideSummary,
} from './result.ts';

/** A statement, and under it who made it and where. */
interface Item {
  label: string;
  style?: Style;
  text: string;
  /** The program or object. */
  subject?: string;
  remarks?: string[];
  place?: LinePlace;
}

const LABEL_WIDTH = 9;
const STYLES: Record<string, Style> = { error: 'red', cause: 'red', warning: 'yellow', anomaly: 'magenta' };

export function renderDifference(difference: Diff, screen: Screen, all: boolean): string {
  const { good, bad, parting, onlyBad, neverInBad, moreOften, later, findings, changes } = difference;
  const draw = (item: Item): string[] => drawItem(item, screen, all);
  const section = <T>(title: string, items: T[], shown: T[], toItem: (item: T) => Item): string[] => {
    if ((all ? items : shown).length === 0) return [];
    const left = all ? 0 : items.length - shown.length;
    const more = left > 0 ? screen.paint(`  ${formatCount(left)} more with --all`, 'dim') : '';
    return ['', screen.paint(title, 'bold') + more, ...(all ? items : shown).map(toItem).flatMap(draw)];
  };
  // Bundles have more sections to fit on the screen.
  const room = changes.length > 0 ? { own: 3, missing: 2, shared: 1 } : { own: 4, missing: 3, shared: 2 };
  const byProgram = ({ program }: LoneLine): string => program;
  const isUntold = ({ input, file, line }: LinePlace): boolean =>
    all ||
    ![parting?.good, parting?.bad].some((told) => told?.input === input && told.file === file && told.line === line);
  const [own, missing] = [onlyBad.filter(isUntold), neverInBad.filter(isUntold)];
  const body = [
    ...(parting ? ['', partingTitle(parting, screen), ...partingItems(parting).flatMap(draw)] : []),
    ...section('FOUND ONLY IN BAD', findings.onlyBad, findings.onlyBad.slice(0, 2), findingItem),
    ...section('ONLY BAD DID', own, varied(own, room.own, byProgram), loneItem),
    ...section('BAD NEVER DID', missing, missing.slice(0, room.missing), loneItem),
    ...section('BAD DID FAR MORE OFTEN', moreOften, moreOften.slice(0, room.shared), oftenItem),
    ...section('BAD DID LATER', later, later.slice(0, 3), lateItem),
    ...section('CHANGED', changes, varied(changes, 4, groupOfChange, 1), changeItem),
    ...section('FOUND ONLY IN GOOD', findings.onlyGood, findings.onlyGood.slice(0, 1), findingItem),
  ];
  const same = `No difference, once times, ids, addresses and names are masked: both have the same ${plural(difference.sharedKinds, 'kind')} of line.`;
  const heads = [sideLine('GOOD', good, 'green', screen), sideLine('BAD ', bad, 'red', screen)];
  return `${[...heads, ...(body.length > 0 ? body : ['', same])].join('\n')}\n`;
}

/** The first `most`, but no group gets more than its `share` while another has none. */
function varied<T>(items: T[], most: number, groupOf: (item: T) => string, share = most - 1): T[] {
  const fair = new Set([...groupBy(items, groupOf).values()].flatMap((group) => group.slice(0, share)));
  const chosen = new Set(
    [...items.filter((item) => fair.has(item)), ...items.filter((item) => !fair.has(item))].slice(0, most),
  );
  return items.filter((item) => chosen.has(item));
}

function groupOfChange({ type }: ObjectChange): string {
  return type === 'removed' ? 'added' : type;
}

function sideLine(label: string, side: SideSummary, style: Style, screen: Screen): string {
  const name = side.node ? `${side.node} in ${shortenPath(side.input, 40)}` : side.input;
  const objects = side.objects > 0 ? `, ${plural(side.objects, 'object')}` : '';
  const size = `${plural(side.lines, 'line')} in ${plural(side.logs, 'log')}${objects}`;
  return `${screen.paint(label, style)}  ${screen.paint(name)}  ${screen.paint(size, 'dim')}`;
}

function partingTitle({ program, earlierDifferences }: Parting, screen: Screen): string {
  const earlier = earlierDifferences > 0 ? `  after ${plural(earlierDifferences, 'lesser difference')}` : '';
  return screen.paint(`THEY PART${program && ` in ${program}`}`, 'bold') + screen.paint(earlier, 'dim');
}

function partingItems({ shared, good, bad, program }: Parting): Item[] {
  const turn = (label: string, style: Style, line: LoneLine): Item => ({
    ...lineItem(line, line.program === program ? '' : line.program),
    label,
    style,
  });
  return [
    ...(shared ? [{ ...lineItem({ ...shared.bad, count: 1 }, ''), label: 'both' }] : []),
    ...(good ? [turn('good', 'green', good)] : []),
    bad ? turn('bad', 'red', bad) : { label: 'bad', style: 'red', text: '(nothing new after that)' },
  ];
}

function lineItem(line: CitedLine, program: string, ...remarks: string[]): Omit<Item, 'label'> {
  const count = line.count > 1 ? `${formatCount(line.count)}×` : '';
  return { text: line.message, subject: program, remarks: [line.timeText, count, ...remarks], place: line };
}

function loneItem(line: LoneLine): Item {
  const program = line.programIsLone && line.program ? `${line.program} (only here)` : line.program;
  return { ...lineItem(line, program), label: line.severity, style: STYLES[line.severity] };
}

function oftenItem({ good, bad, program, severity }: SharedLine): Item {
  const counts = `${formatCount(bad.count)}× against ${formatCount(good.count)}×`;
  return { ...lineItem({ ...bad, count: 1 }, program, counts), label: severity, style: STYLES[severity] };
}

function lateItem({ bad, program, goodAfterMs, badAfterMs }: LateLine): Item {
  const delay = `after ${formatDuration(badAfterMs)} against ${formatDuration(goodAfterMs)}`;
  return { ...lineItem({ ...bad, count: 1 }, program, delay), label: 'late', style: 'yellow' };
}

function findingItem({ role, title, id, status, evidence }: LoneFinding): Item {
  const remarks = [id, status === 'unknown' ? '' : status];
  return { label: role, style: STYLES[role], text: title, remarks, place: evidence[0] };
}

function changeItem({ type, entity, alsoIn, field, good, bad }: ObjectChange): Item {
  const name = `${entity.kind} ${qualifiedName(entity)}${alsoIn.length > 0 ? ` and ${alsoIn.length} more` : ''}`;
  const place = bad ?? good ?? undefined;
  const label = {
    version: 'version',
    condition: 'state',
    configuration: 'setting',
    added: 'added',
    removed: 'removed',
  }[type];
  if (!good || !bad) return { label, text: place?.value ? `${name} (${place.value})` : name, place };
  const show = (value: string | null): string => (value === null ? '(unset)' : value || '""');
  const text = `${field}: ${show(good.value)} → ${show(bad.value)}`;
  return { label, text, subject: name, place };
}

function drawItem(
  { label, style, text, subject = '', remarks = [], place }: Item,
  screen: Screen,
  all: boolean,
): string[] {
  const room = all ? Infinity : screen.width - LABEL_WIDTH - 2;
  const first = `  ${screen.paint(label.padEnd(LABEL_WIDTH), style)}${screen.paint(squeeze(text, room))}`;
  if (!place) return [first];
  const said = [...remarks, squeeze(subject, Math.floor(room / 2))].filter(Boolean);
  const pathRoom = Math.max(room - said.join(' · ').length - 10, 24);
  const name = place.file.replace(/.*\//, '…/');
  const where = `${shortenPath(place.file, Math.max(pathRoom, name.length))}:${place.line}`;
  return [first, ' '.repeat(LABEL_WIDTH + 2) + screen.paint([...said, where].join(' · '), 'dim')];
}
