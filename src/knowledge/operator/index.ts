import type { Subsystem } from '../../model/diagnosis.ts';

export const operator: Subsystem = { diagnoses: [] };
