import type { Subsystem } from '../../model/diagnosis.ts';
import { versionActivities } from './history.ts';

export const upgrade: Subsystem = { diagnoses: [], activities: [versionActivities] };
