import { alignedLines } from '../../formats/table.ts';
import type { Scenario } from '../../lab/scenario.ts';
import { SCENARIOS } from '../../lab/scenarios/index.ts';
import { printAs } from '../output.ts';

export function listScenarios({ format }: { format: string }): Promise<void> {
  return printAs(format, SCENARIOS, (scenarios) => alignedLines(scenarios.flatMap(rowsOf).slice(1), 2));
}

function rowsOf({ name, summary, objective, fix, settings, choices }: Scenario): string[][] {
  const defaults = Object.entries(settings).map(([key, value]) => `${key}=${choices?.[key]?.join('|') ?? value}`);
  return [
    [],
    [name, summary],
    ['  objective', objective.text],
    ['  --fixed', fix],
    ...(defaults.length > 0 ? [['  --set', defaults.join(' ')]] : []),
  ];
}
