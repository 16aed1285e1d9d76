import type { Subsystem } from '../../model/diagnosis.ts';

export const ci: Subsystem = { diagnoses: [] };
