import type { Subsystem } from '../../model/diagnosis.ts';
import { conntrackFull } from './conntrack-full.ts';

export const network: Subsystem = { diagnoses: [conntrackFull] };
