import type { Subsystem } from '../../model/diagnosis.ts';

export const etcd: Subsystem = { diagnoses: [] };
