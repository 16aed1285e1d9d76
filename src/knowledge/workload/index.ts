import type { Subsystem } from '../../model/diagnosis.ts';

export const workload: Subsystem = { diagnoses: [] };
