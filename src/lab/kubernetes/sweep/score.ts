import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { analyze } from '../../../engine/analyze.ts';
import { messageOf, UsageError } from '../../../model/errors.ts';
import type { Finding, Report } from '../../../model/report.ts';
import { DASHBOARD_FILE, FORMS, readTruth, TRUTH_FILE, type Form, type Truth } from './truth.ts';

export type Miss = 'wrong' | 'called-healthy' | 'false-alarm' | 'several-causes' | 'confidently-wrong';

export interface CaptureResult {
  input: string;
  form: Form;
  faults: Truth['faults'];
  verdict: Report['verdict'];
  /** The active ones, in rank order. */
  causes: Pick<Finding, 'id' | 'title' | 'confidence' | 'defect'>[];
  misses: Miss[];
}

interface Tally {
  form: Form;
  /** Captures with one fault or two. */
  faulty: number;
  singleFaults: number;
  controls: number;
  rightFirst: number;
  calledHealthy: number;
  falseAlarms: number;
  severalCauses: number;
  confidentlyWrong: number;
}

export interface Score {
  schemaVersion: 1;
  forms: Tally[];
  results: CaptureResult[];
  /** Why a capture, or a form of one, was left out. */
  problems: string[];
}

/** The captures in these folders, at any depth. */
export async function findCaptures(folders: string[]): Promise<string[]> {
  const below = async (folder: string): Promise<string[]> => {
    if (existsSync(join(folder, TRUTH_FILE))) return [folder];
    const names = (await readdir(folder, { withFileTypes: true }))
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => name);
    return (await Promise.all(names.sort().map((name) => below(join(folder, name))))).flat();
  };
  const captures: string[] = [];
  for (const folder of folders) {
    const found = await below(folder).catch((error: unknown) => {
      throw new UsageError(`${folder}: cannot read this folder (${messageOf(error)}).`);
    });
    if (found.length === 0)
      throw new UsageError(`${folder} holds no ${TRUTH_FILE}. Give the --out folder of \`faultline lab sweep\`.`);
    captures.push(...found);
  }
  return captures;
}

export async function score(captures: string[], forms: Form[], onStep: (doing: string) => void): Promise<Score> {
  const results: CaptureResult[] = [];
  const problems: string[] = [];
  for (const folder of captures) {
    onStep(`analysing ${folder}`);
    const truth = await readTruth(folder).catch((error: unknown) => void problems.push(messageOf(error)));
    if (!truth) continue;
    for (const form of forms) {
      const input = join(folder, FORMS[form]);
      const beside = form === 'transcript' ? [join(folder, DASHBOARD_FILE)].filter((file) => existsSync(file)) : [];
      const report = await analyze([input, ...beside]).catch(
        (error: unknown) => void problems.push(`${input}: ${messageOf(error)}`),
      );
      if (report) results.push({ input, form, ...judgeCapture(report, truth.faults) });
    }
  }
  return {
    schemaVersion: 1,
    forms: forms.map((form) =>
      tally(
        form,
        results.filter((each) => each.form === form),
      ),
    ),
    results,
    problems,
  };
}

export function judgeCapture(
  { verdict, findings }: Pick<Report, 'verdict' | 'findings'>,
  faults: Truth['faults'],
): Omit<CaptureResult, 'input' | 'form'> {
  const causes = findings.filter(({ role, status }) => role === 'cause' && status !== 'recovered');
  const [first] = causes;
  const isControl = faults.length === 0;
  // Two faults must be the first two causes, in either order.
  const leading = causes.slice(0, faults.length);
  const checks: [Miss, boolean][] = [
    ['wrong', !faults.every((fault) => leading.some((cause) => names(cause, fault)))],
    ['called-healthy', !isControl && (verdict === 'healthy' || verdict === 'recovered')],
    ['false-alarm', isControl && verdict === 'fault'],
    ['several-causes', faults.length === 1 && causes.length > 1],
    ['confidently-wrong', first?.confidence === 'high' && !faults.some((fault) => names(first, fault))],
  ];
  return {
    faults,
    verdict,
    causes: causes.map(({ id, title, confidence, defect }) => ({ id, title, confidence, defect })),
    misses: checks.filter(([, isMissed]) => isMissed).map(([miss]) => miss),
  };
}

export function describeFault({
  type,
  object,
}: {
  type: string;
  object: { kind: string; name: string } | null;
}): string {
  return object ? `${type} on ${object.kind} ${object.name}` : type;
}

function names({ defect }: Finding, { type, object }: Truth['faults'][number]): boolean {
  if (defect?.type !== type) return false;
  return !object || (['kind', 'name', 'namespace'] as const).every((key) => defect.object[key] === object[key]);
}

function tally(form: Form, results: CaptureResult[]): Tally {
  const missed = (miss: Miss): number => results.filter(({ misses }) => misses.includes(miss)).length;
  const having = (count: number): number => results.filter(({ faults }) => faults.length === count).length;
  const faulty = results.length - having(0);
  return {
    form,
    faulty,
    singleFaults: having(1),
    controls: having(0),
    rightFirst: faulty - missed('wrong'),
    calledHealthy: missed('called-healthy'),
    falseAlarms: missed('false-alarm'),
    severalCauses: missed('several-causes'),
    confidentlyWrong: missed('confidently-wrong'),
  };
}
