import type { Subsystem } from '../../model/diagnosis.ts';
import { externalServiceError } from './external-service-error.ts';
import { harmlessInCi, jobSummary } from './job.ts';
import { testFailed } from './test-failed.ts';

export const ci: Subsystem = {
  diagnoses: [externalServiceError, testFailed],
  harmless: harmlessInCi,
  summary: jobSummary,
};
