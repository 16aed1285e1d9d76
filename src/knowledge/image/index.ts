import type { Subsystem } from '../../model/diagnosis.ts';
import { pullFailed } from './pull-failed.ts';

export const image: Subsystem = { diagnoses: [pullFailed] };
