import { alignedLines } from '../formats/table.ts';
import { groupBy } from '../model/collections.ts';
import { plural, printable } from '../model/words.ts';
import type { Checkup } from './doctor.ts';
import type { Experiment, ExperimentRun } from './experiment.ts';
import type { ClusterScenario, Scenario, TrialDiagnosis } from './scenario.ts';
import { describeFault, type CaptureResult, type Score } from './kubernetes/sweep/score.ts';

const columns = (rows: string[][]): string[] => alignedLines(rows, 2);

export function experimentLines(experiment: Experiment): string[] {
  const { scenario, fixed, runs } = experiment;
  const title = fixed ? `${scenario} --fixed` : scenario;
  const [only] = runs;
  if (only && runs.length === 1) return [`${title} · seed ${only.seed}`, ...runLines(only, experiment)];
  return [`${title} · ${plural(runs.length, 'run')}`, '', ...repeatLines(experiment)];
}

function runLines(
  { injected, measurements, objectiveMet, diagnosis, bundle }: ExperimentRun,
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
  const share = (holds: (run: ExperimentRun) => boolean): string => `${runs.filter(holds).length} of ${runs.length}`;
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

function diagnosisText({ causes, mismatch }: TrialDiagnosis): string {
  const named = causes.map(({ id }) => id).join(', ') || 'no cause';
  return mismatch ? `DOES NOT MATCH: ${named}; ${mismatch}` : `matches: ${named}`;
}

export function checkupLines({ unsupported, nodesUnsupported, scenarios, install }: Checkup): string[] {
  // The Kubernetes scenarios all need the same, so one row stands for them.
  const rows = [...groupBy(scenarios, ({ name }) => (name.startsWith('k8s-') ? 'k8s-*' : name))].map(
    ([group, members]) => {
      const [{ name, missing }] = members;
      const whenInstalled = unsupported || (group === 'k8s-*' && nodesUnsupported) ? 'cannot run' : 'ready';
      return [members.length > 1 ? group : name, missing.length > 0 ? `lacks ${missing.join(', ')}` : whenInstalled];
    },
  );
  return [
    ...columns(rows),
    ...(install ? ['', 'On Debian or Ubuntu:', `  ${install}`] : []),
    ...(unsupported ? ['', `Unsupported: ${printable(unsupported)}`] : []),
    ...(nodesUnsupported ? ['', `No Kubernetes nodes: ${printable(nodesUnsupported)}`] : []),
  ];
}

export function scoreLines({ forms, results }: Score): string[] {
  const header = ['form', 'right first', 'called healthy', 'false alarms', 'several causes', 'confidently wrong'];
  const rows = forms.map((tally) => [
    tally.form,
    `${tally.rightFirst} of ${tally.faulty}`,
    `${tally.calledHealthy} of ${tally.faulty}`,
    `${tally.falseAlarms} of ${tally.controls}`,
    `${tally.severalCauses} of ${tally.singleFaults}`,
    `${tally.confidentlyWrong} of ${tally.faulty + tally.controls}`,
  ]);
  const misses = results.filter((result) => result.misses.length > 0).map(missLine);
  return [...misses, ...(misses.length > 0 ? [''] : []), ...columns([header, ...rows])];
}

function missLine({ input, faults, verdict, causes, misses }: CaptureResult): string {
  const expected = faults.map(describeFault).join(' and ') || 'no fault';
  const named = causes.map(({ id, defect }) => (defect ? describeFault(defect) : id)).join(', ') || 'no cause';
  return printable(`${input}: ${misses.join(', ')}: injected ${expected}; got ${verdict}, ${named}`);
}

export function scenarioLines(onDaemons: readonly Scenario[], onCluster: readonly ClusterScenario[]): string[] {
  return [
    ...columns(onDaemons.flatMap(rowsOf).slice(1)),
    '',
    ...columns(onCluster.map(({ name, summary }) => [name, summary])),
  ];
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
