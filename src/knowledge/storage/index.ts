import type { Subsystem } from '../../model/diagnosis.ts';

export const storage: Subsystem = { diagnoses: [] };
