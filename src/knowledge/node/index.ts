import type { Subsystem } from '../../model/diagnosis.ts';

export const node: Subsystem = { diagnoses: [] };
