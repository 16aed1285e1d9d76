import type { Subsystem } from '../../model/diagnosis.ts';

export const dns: Subsystem = { diagnoses: [] };
