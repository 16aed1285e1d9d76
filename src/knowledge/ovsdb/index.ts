import type { Subsystem } from '../../model/diagnosis.ts';

export const ovsdb: Subsystem = { diagnoses: [] };
