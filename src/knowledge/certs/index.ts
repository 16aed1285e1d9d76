import type { Subsystem } from '../../model/diagnosis.ts';

export const certs: Subsystem = { diagnoses: [] };
