import type { Subsystem } from '../../model/diagnosis.ts';

export const image: Subsystem = { diagnoses: [] };
