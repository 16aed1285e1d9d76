import type { Evidence } from '../model/evidence.ts';
import type { Defect, Finding, Report, Role, Verdict } from '../model/report.ts';
import { formatCount, plural } from '../model/words.ts';
import { excerptOf, repeatsTitle, tellingEvidence } from './excerpt.ts';
import { footerOf, type FooterPart } from './footer.ts';
import { nodeShortener } from './node-names.ts';
import * as say from './phrases.ts';
import { renderRuns } from './runs.ts';
import { sparkline } from './sparkline.ts';
import { hanging, Screen, shortenPath, type Style, type TextOptions } from './text-layout.ts';

/** How much of each part is shown. */
interface Budget {
  blocks: number;
  evidence: number;
  branches: number;
  steps: number;
  listed: number;
  paragraph: number;
}

const SCREEN_LINES = 50;
const EVERYTHING: Budget = {
  blocks: Infinity,
  evidence: Infinity,
  branches: Infinity,
  steps: Infinity,
  listed: Infinity,
  paragraph: Infinity,
};
// Tried in turn until the report fits on one screen.
const BUDGETS: Budget[] = [
  { blocks: 3, evidence: 3, branches: 8, steps: 3, listed: 4, paragraph: 5 },
  { blocks: 3, evidence: 2, branches: 6, steps: 3, listed: 3, paragraph: 4 },
  { blocks: 2, evidence: 2, branches: 5, steps: 2, listed: 3, paragraph: 3 },
  { blocks: 1, evidence: 2, branches: 5, steps: 2, listed: 3, paragraph: 3 },
  { blocks: 1, evidence: 1, branches: 3, steps: 1, listed: 1, paragraph: 2 },
];
const MOST_TITLE_LINES = 4;
// The length of an excerpt, in lines. It is under two because wrapping leaves some of each line empty.
const EXCERPT_LINES = 1.75;
const INDENT = 9;
const DEFECT_INDENT = 10;
const FOOTER_INDENT = 14;
const ROLE_STYLE: Record<Role, Style> = { cause: 'red', anomaly: 'magenta', symptom: 'yellow', benign: 'green' };
const VERDICT_STYLE: Record<Verdict, Style> = {
  fault: 'red',
  inconclusive: 'yellow',
  recovered: 'green',
  healthy: 'green',
  'no-evidence': 'yellow',
};

export function renderText(report: Report, { all = false, width = 120, colour = false }: TextOptions = {}): string {
  if (report.runs) return renderRuns(report.runs, { all, width, colour }, report.coverage.problems);
  const screen = new Screen(width, colour);
  let lines: string[] = [];
  for (const budget of all ? [EVERYTHING] : BUDGETS) {
    lines = new TextReport(report, screen, budget).lines();
    if (lines.length <= SCREEN_LINES) break;
  }
  return `${lines.join('\n')}\n`;
}

/** One finding as the report shows it; `inFull` as with `--all`. */
export function findingBlock(finding: Finding, report: Report, screen: Screen, inFull: boolean): string[] {
  return new TextReport(report, screen, inFull ? EVERYTHING : BUDGETS[0]!).block(finding);
}

class TextReport {
  private readonly showsAll: boolean;

  constructor(
    private readonly report: Report,
    private readonly screen: Screen,
    private readonly budget: Budget,
  ) {
    this.showsAll = budget === EVERYTHING;
  }

  lines(): string[] {
    const { report, screen } = this;
    const roots = say.leadingRoots(report.findings);
    // If any cause is still active, each recovered one gets only a line.
    const open = roots.filter(({ status }) => status !== 'recovered');
    const detailed = this.showsAll ? report.findings : (open.length > 0 ? open : roots).slice(0, this.budget.blocks);
    const header = [say.identityLine(report.cluster), say.stateLine(report.cluster)].flatMap((line) =>
      screen.pack(line.split(say.SEPARATOR), say.SEPARATOR, 0),
    );
    const sections = [
      [
        ...header.map((line) => screen.paint(line)),
        ...screen.wrap(say.verdictLine(report), 0).map((line) => screen.paint(line, VERDICT_STYLE[report.verdict])),
      ],
      ...detailed.map((finding) => this.block(finding)),
      this.showsAll ? [] : this.labelled('NEXT', 'cyan', this.steps(say.nextSteps(report.findings)), INDENT),
      footerOf(report, detailed, {
        all: this.showsAll,
        room: screen.width - FOOTER_INDENT,
        listed: this.budget.listed,
      }).flatMap((part) => this.list(part)),
    ];
    return sections
      .filter((section) => section.length > 0)
      .flatMap((section, index) => (index ? ['', ...section] : section));
  }

  block(finding: Finding): string[] {
    const { role, status, explanation, benignBecause, fix, knownBugs = [], causedBy, defect } = finding;
    const when = say.whenPhrase(finding, this.report.cluster);
    const facts = [this.showsAll ? finding.key : '', finding.id, finding.component, `${finding.confidence} confidence`];
    const cited = this.showsAll ? finding.evidence : tellingEvidence(finding).slice(0, this.budget.evidence);
    const body = [
      ...this.heading(finding.title, when, [...facts, causedBy.length > 0 ? `caused by ${causedBy.join(', ')}` : '']),
      ...this.paragraph(`${this.showsAll ? explanation : withoutEcho(finding)} ${benignBecause ?? ''}`),
      ...(finding.charts ?? []).slice(0, this.budget.evidence).flatMap((chart) => this.paragraph(sparkline(chart))),
      ...(defect ? this.defect(defect) : []),
      ...(this.showsAll ? say.pathPhrases(finding).flatMap((path) => this.paragraph(`Path: ${path}`)) : []),
      ...cited.flatMap((evidence, index) => this.citation(evidence, cited[index - 1], finding)),
      ...(causedBy.length === 0 ? this.tree(finding) : []),
      ...(role === 'cause' && fix && !defect?.remedy && (this.showsAll || status !== 'recovered')
        ? this.paragraph(`Usual fix: ${fix}`)
        : []),
      ...knownBugs.flatMap((bug) => this.paragraph(`${say.bugPhrase(bug)}: ${bug.url}`)),
      ...(this.showsAll && role !== 'benign' ? this.steps(finding.next) : []),
    ];
    const isEarlier =
      status === 'recovered' && role !== 'benign' && !this.showsAll && this.report.verdict === 'recovered';
    return this.labelled(
      isEarlier ? 'EARLIER' : labelOf(finding),
      isEarlier ? 'yellow' : ROLE_STYLE[role],
      body,
      INDENT,
    );
  }

  private defect(defect: Defect): string[] {
    const { screen } = this;
    const facts = say.defectFacts(defect);
    // The title has named the object already.
    if (facts.length === 1 && !defect.field && !defect.remedy && !this.showsAll) return [];
    const row = (label: string, lines: string[]): string[] =>
      hanging(screen.paint(label, 'dim'), label.length, lines, DEFECT_INDENT);
    const wrapped = (text: string): string[] =>
      screen.wrap(text, INDENT + DEFECT_INDENT, this.showsAll ? Infinity : 2).map((line) => screen.paint(line));
    return [
      ...facts.flatMap(([label, value]) => row(label, wrapped(value))),
      ...(defect.remedy ? row('Remedy', [screen.paint(defect.remedy)]) : []),
    ];
  }

  /** The title is never cut. Its time stands beside it if there is room, and else among the facts below. */
  private heading(title: string, when: string, facts: string[]): string[] {
    const { screen } = this;
    const lines = screen.wrap(title, INDENT, this.showsAll ? Infinity : MOST_TITLE_LINES);
    const gap = screen.width - INDENT - when.length - (lines.at(-1)?.length ?? 0);
    const beside = when && gap >= 2 ? ' '.repeat(gap) + screen.paint(when, 'dim') : '';
    return [
      ...lines.map((line, index) => screen.paint(line, 'bold') + (index === lines.length - 1 ? beside : '')),
      ...screen
        .pack([...facts, beside ? '' : when].filter(Boolean), say.SEPARATOR, INDENT)
        .map((line) => screen.paint(line, 'dim')),
    ];
  }

  private paragraph(text: string, style?: Style): string[] {
    return this.screen.sentences(text, INDENT, this.budget.paragraph).map((line) => this.screen.paint(line, style));
  }

  private citation(evidence: Evidence, previous: Evidence | undefined, { title }: Finding): string[] {
    const { screen } = this;
    const room = screen.width - INDENT;
    const sameFile = previous?.file === evidence.file && previous.input === evidence.input && !this.showsAll;
    const whole = say.locationOf(evidence, this.report);
    const location = this.showsAll ? whole : shortenPath(sameFile ? `:${evidence.line}` : whole, room);
    const place = screen.paint(location, 'cyan');
    if (!this.showsAll && repeatsTitle(evidence, title)) return [place];
    const text = this.showsAll ? evidence.text : excerptOf(evidence, Math.floor((room - 2) * EXCERPT_LINES));
    if (location.length + 2 + text.length <= room) return [`${place}  ${screen.paint(text)}`];
    return [
      place,
      ...(this.showsAll ? [text] : screen.wrap(text, INDENT + 2)).map((line) => `  ${screen.paint(line)}`),
    ];
  }

  private tree(root: Finding): string[] {
    const { screen } = this;
    const branches = say.consequences(root, this.report.findings, !this.showsAll);
    const shortened = nodeShortener(this.report.cluster);
    // The date is left out where the heading has given it.
    const day = { gatheredAt: this.report.cluster.gatheredAt ?? root.start ?? undefined };
    const lines = branches.slice(0, this.budget.branches).flatMap(({ finding, depth, alike }) => {
      // A container keeps only its last log, so a cause's first message can be later than its symptom's.
      const isLate = branches.some(
        ({ finding: next }) => next.causedBy.includes(finding.key) && (next.start ?? '~') < (finding.start ?? ''),
      );
      const when = say.whenPhrase(finding, day).replace(/^since/, isLate ? 'seen at' : 'since');
      const stem = `${'   '.repeat(depth)}└─ `;
      const room = screen.width - INDENT - stem.length - when.length;
      const parts = [
        shortened(finding.title),
        ...(alike.length > 0 ? [`(and ${formatCount(alike.length)} more)`] : []),
      ];
      const [first = '', ...rest] = screen.pack(parts, ' ', screen.width - room + 2);
      return [
        screen.paint(stem, 'dim') + screen.paint(when ? first.padEnd(room) : first) + screen.paint(when, 'dim'),
        ...rest.map((line) => ' '.repeat(stem.length) + screen.paint(line)),
      ];
    });
    const hidden = branches.length - this.budget.branches;
    return hidden > 0
      ? [...lines, screen.paint(`└─ ${plural(hidden, 'more kind')} of symptom with --all`, 'dim')]
      : lines;
  }

  // A command is never cut, since it is there to be copied.
  private steps(steps: Finding['next']): string[] {
    return steps
      .slice(0, this.budget.steps)
      .flatMap(({ command, why }) => [this.screen.paint(command), ...this.paragraph(why, 'dim')]);
  }

  private list({ label, items, separator, hidden = 0 }: FooterPart): string[] {
    const { screen } = this;
    const lines = separator
      ? screen.pack(items, separator, FOOTER_INDENT)
      : items.flatMap((item) => screen.sentences(item, FOOTER_INDENT, this.showsAll ? Infinity : 2));
    const more = hidden > 0 ? [screen.paint(`${formatCount(hidden)} more with --all`, 'dim')] : [];
    return this.labelled(label, 'bold', [...lines.map((line) => screen.paint(line)), ...more], FOOTER_INDENT);
  }

  private labelled(label: string, style: Style, lines: string[], indent: number): string[] {
    return hanging(this.screen.paint(label, style), label.length, lines, indent);
  }
}

function labelOf({ role, failure, latent }: Finding): string {
  if (failure && role === 'symptom') return 'FAILED';
  return latent ? 'RISK' : role.toUpperCase();
}

/** The explanation, without the quotation at its end if the title has the same one. */
function withoutEcho({ title, explanation }: Finding): string {
  const [, opening, quoted] = /^(.*?) ?It says: (.+)$/s.exec(explanation) ?? [];
  return quoted && title.includes(quoted) ? opening! : explanation;
}
