// The answers of `why`, for a terminal.
import type { Answer, DiagnosisAnswer, FindingAnswer, PathAnswer } from '../model/answer.ts';
import { distinct } from '../model/collections.ts';
import { qualifiedName, sameEntity } from '../model/entity.ts';
import type { Evidence } from '../model/evidence.ts';
import { THE_CLUSTER } from '../model/needs.ts';
import type { HopState, PathHop } from '../model/path.ts';
import type { Finding, Report } from '../model/report.ts';
import { citationLines, HOW_TO_ADD, labelled, notRead } from './answer-lines.ts';
import { locationOf } from './phrases.ts';
import { findingBlock } from './text.ts';
import { hanging, shortenPath, type Screen, type Style } from './text-layout.ts';

const INDENT = 9;
const STEP_WIDTH = 15;
const DEEPEST = 6;
const MOST_IN_FULL = 3;
const STATE_STYLE: Record<HopState, Style> = { sound: 'green', broken: 'red', unknown: 'yellow' };

export function renderAnswer(answer: Answer, report: Report, screen: Screen): string {
  const writer = new AnswerText(report, screen);
  const sections = [
    screen.wrap(answer.answer, 0).map((line) => screen.paint(line, 'bold')),
    ...writer.sections(answer),
    notRead(answer.problems, screen),
  ];
  const shown = sections.filter((lines) => lines.length > 0);
  return `${shown.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

class AnswerText {
  constructor(
    private readonly report: Report,
    private readonly screen: Screen,
  ) {}

  sections(answer: Answer): string[][] {
    if (answer.type === 'path') return this.paths(answer);
    return answer.type === 'diagnosis' ? this.diagnosis(answer) : this.finding(answer);
  }

  private paths({ paths, findings }: PathAnswer): string[][] {
    const { screen } = this;
    const hops = paths.flatMap((path) => path.hops);
    const atOrigins = new Set(hops.flatMap((hop) => (hop.origin ? hop.findings : [])));
    const leading = findings.filter(({ key, causedBy }) => atOrigins.has(key) && causedBy.length === 0);
    const full = leading.slice(0, MOST_IN_FULL);
    const wanted = distinct(hops.map(({ collect }) => collect));
    const commands = wanted.map((command) => screen.paint(command));
    if (wanted.some((command) => !command.startsWith('faultline '))) commands.push(screen.paint(HOW_TO_ADD, 'dim'));
    return [
      ...paths.map((path) => [
        ...path.hops.flatMap((hop, index) => this.hop(hop, path.hops[index - 1])),
        ...(path.unfollowed
          ? [screen.paint(`${path.unfollowed} more calls, Services or routes were not followed.`, 'dim')]
          : []),
      ]),
      ...full.map((finding) => findingBlock(finding, this.report, screen, false)),
      [
        ...this.titles(
          'ALSO',
          findings.filter((finding) => !full.includes(finding) && finding.causedBy.length === 0),
        ),
        ...labelled('COLLECT', 'cyan', commands, INDENT, screen),
      ],
    ];
  }

  private hop(hop: PathHop, previous: PathHop | undefined): string[] {
    const { step, entity, state, says, depth, origin, alike, evidence, findings } = hop;
    const { screen } = this;
    const stem = '  '.repeat(Math.min(depth, DEEPEST));
    const indent = INDENT + STEP_WIDTH + stem.length;
    const isNamed = origin ?? (!previous || !sameEntity(previous.entity, entity));
    const name = entity.namespace === previous?.entity.namespace && !origin ? entity.name : qualifiedName(entity);
    const subject =
      isNamed && entity.kind !== THE_CLUSTER.kind
        ? `${entity.kind} ${name}${alike ? ` (and ${alike} more)` : ''}: `
        : '';
    const keys = findings.length > 0 ? ` [${findings.join(', ')}]` : '';
    const texts = screen.wrap(`${subject}${says}${keys}`, indent);
    const lines = texts.map((line) => screen.paint(line, origin && 'bold'));
    if (state !== 'sound') lines.push(...this.cited(evidence.slice(0, 2), indent));
    else if (evidence[0]) {
      // A healthy hop shows only the end of its citation, at the right of the same line.
      const room = screen.width - indent - texts.at(-1)!.length;
      const whole = locationOf(evidence[0], this.report);
      const place = shortenPath(whole, room - 2);
      if (place.length + 2 <= room) lines.push(lines.pop()! + screen.paint(place.padStart(room), 'dim'));
      else lines.push(screen.paint(shortenPath(whole, screen.width - indent).padStart(screen.width - indent), 'dim'));
    }
    const steps = hanging(stem + screen.paint(step, 'dim'), stem.length + step.length, lines, indent - INDENT);
    return labelled(origin ? 'BROKEN' : state, STATE_STYLE[state], steps, INDENT, screen);
  }

  private diagnosis({ summary, details, outcome, grounds, nearMisses, findings }: DiagnosisAnswer): string[][] {
    const { screen } = this;
    const list = (label: string, texts: string[]): string[] =>
      labelled(
        label,
        'bold',
        texts.flatMap((text) => screen.wrap(text, INDENT)).map((line) => screen.paint(line)),
        INDENT,
        screen,
      );
    const lacking = grounds.flatMap(({ what, collect }) =>
      collect
        ? [screen.paint(collect), screen.paint(`gives ${what.replace('more than an excerpt of ', '')}`, 'dim')]
        : [],
    );
    return [
      [
        ...list('WHAT', [`${summary} ${details}`]),
        ...list(
          'READ',
          grounds.flatMap(({ what, collect }) => (collect ? [] : [what])),
        ),
        ...labelled('SEEN', 'bold', this.cited(nearMisses, INDENT), INDENT, screen),
        ...labelled('COLLECT', 'cyan', outcome === 'unchecked' ? lacking : [], INDENT, screen),
      ],
      ...findings.slice(0, MOST_IN_FULL).map((finding) => findingBlock(finding, this.report, screen, false)),
      this.titles('ALSO', findings.slice(MOST_IN_FULL)),
    ];
  }

  private finding({ key, explains, findings }: FindingAnswer): string[][] {
    const own = findings.find((each) => each.key === key)!;
    const effects = findings.filter((each) => explains.includes(each.key));
    const causes = findings.filter((each) => each !== own && !effects.includes(each));
    const hops = (own.paths ?? []).flatMap((path) => path.hops.map(({ evidence }) => evidence));
    return [
      findingBlock(own, this.report, this.screen, true),
      [
        ...this.titles('BECAUSE', causes),
        ...labelled('LINKS', 'bold', this.cited(hops, INDENT), INDENT, this.screen),
        // A root's block already lists its symptoms, so they are listed here only for other findings.
        ...this.titles('LEADS TO', own.causedBy.length > 0 ? effects : []),
      ],
    ];
  }

  private titles(label: string, findings: readonly Finding[]): string[] {
    const { screen } = this;
    const lines = findings.flatMap(({ key, role, latent, title, benignBecause = '' }) => {
      const kind = latent ? 'risk' : role.replace('benign', 'set aside');
      return screen.wrap(`${key} ${kind}: ${title}. ${benignBecause}`, INDENT).map((line) => screen.paint(line));
    });
    return labelled(label, 'bold', lines, INDENT, screen);
  }

  private cited(evidence: readonly Evidence[], indent: number): string[] {
    return evidence.flatMap((each) => citationLines(each, this.report, this.screen, indent));
  }
}
