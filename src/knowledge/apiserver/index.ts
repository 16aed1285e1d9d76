import type { Subsystem } from '../../model/diagnosis.ts';

export const apiserver: Subsystem = { diagnoses: [] };
