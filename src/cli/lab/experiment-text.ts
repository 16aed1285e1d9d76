import { alignedLines } from '../../formats/table.ts';
import type { Experiment, Run } from '../../lab/experiment.ts';
import type { Diagnosis } from '../../lab/judge.ts';
import { plural } from '../../model/words.ts';

const columns = (rows: string[][]): string[] => alignedLines(rows, 2);

export function experimentLines(experiment: Experiment): string[] {
  const { scenario, fixed, runs } = experiment;
  const title = fixed ? `${scenario} --fixed` : scenario;
  const [only] = runs;
  if (only && runs.length === 1) return [`${title} · seed ${only.seed}`, ...runLines(only, experiment)];
  return [`${title} · ${plural(runs.length, 'run')}`, '', ...repeatLines(experiment)];
}

function runLines(
  { injected, measurements, objectiveMet, diagnosis, bundle }: Run,
  { objective }: Experiment,
): string[] {
  const measured = Object.entries(measurements).map(([name, value]) => `${name} ${value ?? 'never'}`);
  return columns([
    ['INJECTED', injected.description],
    ['MEASURED', measured.join(' · ')],
    ['OBJECTIVE', `${objectiveMet ? 'met' : 'MISSED'}: ${objective.text}`],
    ['DIAGNOSIS', diagnosisText(diagnosis)],
    ...diagnosis.causes.map(({ title }) => ['', title]),
    ['BUNDLE', bundle],
  ]);
}

function repeatLines({ runs, objective, distributions, out }: Experiment): string[] {
  const share = (holds: (run: Run) => boolean): string => `${runs.filter(holds).length} of ${runs.length}`;
  const eachRun = runs.map(({ seed, measurements, objectiveMet, diagnosis }) => [
    String(seed),
    String(measurements[objective.measurement] ?? 'never'),
    objectiveMet ? 'met' : 'MISSED',
    diagnosisText(diagnosis),
  ]);
  const eachMeasurement = Object.entries(distributions).map(([name, { min, median, p90, max, never }]) => [
    name,
    ...[min, median, p90, max, never].map((figure) => String(figure ?? '-')),
  ]);
  return [
    ...columns([['seed', objective.measurement, 'objective', 'diagnosis'], ...eachRun]),
    '',
    ...columns([['', 'min', 'median', 'p90', 'max', 'never'], ...eachMeasurement]),
    '',
    ...columns([
      ['OBJECTIVE', `met in ${share((run) => run.objectiveMet)}: ${objective.text}`],
      ['DIAGNOSIS', `matches in ${share((run) => run.diagnosis.matches)}`],
      ['BUNDLES', out],
    ]),
  ];
}

function diagnosisText({ causes, mismatch }: Diagnosis): string {
  const named = causes.map(({ id }) => id).join(', ') || 'no cause';
  return mismatch ? `DOES NOT MATCH: ${named}; ${mismatch}` : `matches: ${named}`;
}
