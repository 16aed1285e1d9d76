// Hands a run's files to the analyser, and keeps on the way what the store needs, so that each is read once.
import { readAll } from '../../bundle/content.ts';
import type { Entry, ReadOptions } from '../../bundle/entry.ts';
import { readEntries } from '../../bundle/read.ts';
import { analyzeEntries } from '../../engine/analyze.ts';
import { readJunit } from '../../formats/junit.ts';
import { decodeText } from '../../formats/text.ts';
import { messageOf } from '../../model/errors.ts';
import type { Problem } from '../../model/evidence.ts';
import { DEFAULT_LIMITS } from '../../model/limits.ts';
import type { TestCase } from '../../model/records.ts';
import type { Report } from '../../model/report.ts';

export interface StoredTestResult extends Pick<TestCase, 'suite' | 'name' | 'outcome' | 'durationSeconds'> {
  /** The lines of its `<failure>`, which are all that search.ci has. */
  failure: string[];
  /** Of a test that failed: those, and what else it printed. */
  printed: string[];
}

export interface Artifacts {
  /** The text of `prowjob.json` and its like, by name. */
  documents: Map<string, string>;
  buildLog: string;
  tests: StoredTestResult[];
  /** Damage to the files above. That to others is in the report's coverage. */
  problems: Problem[];
  report: Report;
}

/** As much of a text as search.ci keeps of a build log. */
export const MOST_TEXT_BYTES = 20 * 2 ** 20;

const DOCUMENT = /^(?:prowjob|started|finished)\.json$/;
const PRINTED = /<system-(out|err)>(?:[^<]*|<!\[CDATA\[[^<]*\]\]>)<\/system-\1>/g;

/** `isLog` picks the file that serves as the build log. */
export async function readArtifacts(
  location: string,
  isLog = (path: string): boolean => /^build-log\.txt(?:\.gz)?$/.test(path),
): Promise<Artifacts> {
  const kept: Omit<Artifacts, 'report'> = { documents: new Map(), buildLog: '', tests: [], problems: [] };
  const keptPaths = new Set<string>();
  const keep = ({ path, origin }: Entry, content: Buffer): void => {
    if (DOCUMENT.test(path)) kept.documents.set(path, decodeText(content));
    else if (origin.content !== 'junit') kept.buildLog = tailOf(content);
    else {
      const onProblem = (reason: string): void => void kept.problems.push({ file: path, reason });
      for (const test of testsIn(decodeText(content), onProblem)) kept.tests.push(test);
    }
  };

  async function* entries(options: ReadOptions): AsyncGenerator<Entry> {
    const onProblem = (problem: Problem): void => {
      if (
        keptPaths.has(problem.file) ||
        DOCUMENT.test(problem.file) ||
        isLog(problem.file) ||
        /junit.*\.xml/.test(problem.file)
      ) {
        kept.problems.push(problem);
      }
      options.onProblem(problem);
    };
    const wanted: ReadOptions['wanted'] = (origin, path) =>
      !origin.tsdb && (DOCUMENT.test(path) || (options.wanted?.(origin, path) ?? true));
    for await (const entry of readEntries(location, { ...options, onProblem, wanted })) {
      if (!DOCUMENT.test(entry.path) && !isLog(entry.path) && entry.origin.content !== 'junit') {
        yield entry;
        continue;
      }
      keptPaths.add(entry.path);
      const content = await readAll(entry, DEFAULT_LIMITS.documentBytes).catch((error: unknown) =>
        onProblem({ file: entry.path, reason: messageOf(error) }),
      );
      if (!content) continue;
      keep(entry, content);
      yield entryOf(entry, content);
    }
  }
  const report = await analyzeEntries([{ name: location, entries }], { workers: 0 });
  return { ...kept, report };
}

function testsIn(xml: string, onProblem: (reason: string) => void): StoredTestResult[] {
  const quiet = xml.replace(PRINTED, '');
  const tests = readJunit(quiet, { onProblem });
  const printedMore = quiet.length < xml.length && tests.some(({ outcome }) => outcome === 'failed');
  const whole = printedMore ? readJunit(xml, { onProblem() {} }) : tests;
  const linesOf = (test: TestCase | undefined): string[] => test?.output.map(({ text }) => text) ?? [];
  return tests.map((test, index) => {
    const { suite, name, outcome, durationSeconds } = test;
    return {
      suite,
      name,
      outcome,
      durationSeconds,
      failure: linesOf(test),
      printed: outcome === 'failed' ? linesOf(whole[index]) : [],
    };
  });
}

export function entryOf({ path, origin }: Pick<Entry, 'path' | 'origin'>, content: Buffer): Entry {
  let position = 0;
  return {
    path,
    origin,
    size: content.length,
    async read(target) {
      const count = content.copy(target, 0, position);
      position += count;
      return count;
    },
  };
}

function tailOf(content: Buffer): string {
  const start = content.length <= MOST_TEXT_BYTES ? 0 : content.indexOf('\n', content.length - MOST_TEXT_BYTES) + 1;
  const text = decodeText(content.subarray(Math.max(start, content.length - MOST_TEXT_BYTES)));
  return text.replaceAll('\r\n', '\n').replace(/\n$/, '');
}
