import type { Subsystem } from '../../model/diagnosis.ts';

export const machine: Subsystem = { diagnoses: [] };
