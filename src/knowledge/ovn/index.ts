import type { Subsystem } from '../../model/diagnosis.ts';

export const ovn: Subsystem = { diagnoses: [] };
