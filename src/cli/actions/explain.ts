import { explanationOf, explanations } from '../../engine/explain.ts';
import { loadKnowledge } from '../../engine/knowledge.ts';
import { renderExplanation, renderExplanationList, renderReferencePage } from '../../report/explanation.ts';
import { Screen } from '../../report/text-layout.ts';
import { referenceEntries } from '../../why/reference.ts';
import { print, printJson, terminalWidth, usesColour } from '../output.ts';
import { readRuleFiles } from '../rule-files.ts';

export interface ExplainFlags {
  format: 'text' | 'json' | 'markdown';
  rules?: string[];
}

export async function runExplain(id: string | undefined, { format, rules }: ExplainFlags): Promise<void> {
  const knowledge = await loadKnowledge(readRuleFiles(rules));
  const screen = new Screen(terminalWidth(), usesColour());
  const one = id === undefined ? undefined : explanationOf(id, knowledge);
  const chosen = one ? [one] : explanations(knowledge);
  if (format === 'json') return printJson(one ?? chosen.map(({ id, summary }) => ({ id, summary })));
  if (format === 'text' && !one) return print(renderExplanationList(chosen, screen));
  const entries = await referenceEntries(chosen, knowledge);
  return print(format === 'text' ? renderExplanation(entries[0]!, screen) : renderReferencePage(entries));
}
