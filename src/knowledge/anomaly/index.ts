import type { Subsystem } from '../../model/diagnosis.ts';

export const anomaly: Subsystem = { diagnoses: [] };
