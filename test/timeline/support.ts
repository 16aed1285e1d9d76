import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { TraceStep } from '../../src/timeline/trace/steps.ts';
import type { TestInput } from '../support/cluster.ts';
import { tempFolder } from '../support/files.ts';

export const onDisk = (input: TestInput) => [tempFolder(input.files())];

/** `name state delay`, and `LATE`, for each step that is known. */
export function outline(steps: TraceStep[]) {
  return steps
    .filter(({ state, evidence }) => state !== 'unknown' && (state !== 'reached' || evidence))
    .map(({ name, state, delaySeconds, late }) =>
      [name, state, delaySeconds, late ? 'LATE' : null].filter((word) => word !== null).join(' '),
    );
}

export function expectCitationsToHold(folder: string, cited: Pick<TraceStep, 'evidence'>[]) {
  const citations = cited.flatMap(({ evidence }) => evidence ?? []);
  expect(citations).not.toEqual([]);
  for (const { file, line, text } of citations) {
    expect(readFileSync(join(folder, file), 'utf8').split('\n')[line - 1]).toContain(text);
  }
}

export const sandbox = (digit = 'a') => digit.repeat(64);
export const addStarted = (id = sandbox()) => `ADD starting CNI request [shop/web-1 ${id}]`;
export const addFinished = (error = '<nil>', id = sandbox()) =>
  `ADD finished CNI request [shop/web-1 ${id}], result "", err ${error}`;
export const ANNOTATED = 'Setting annotations map[k8s.ovn.org/pod-networks:{}] on pod shop/web-1';
export const CLAIMED = 'Claiming lport shop_web-1 for this chassis.';
