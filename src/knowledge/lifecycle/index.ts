import type { Subsystem } from '../../model/diagnosis.ts';
import { monitored, monitorIntervals } from './monitor.ts';

export const lifecycle: Subsystem = { diagnoses: [], signals: [monitored], intervals: [monitorIntervals] };
