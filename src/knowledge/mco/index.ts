import type { Subsystem } from '../../model/diagnosis.ts';

export const mco: Subsystem = { diagnoses: [] };
