import type { Subsystem } from '../../model/diagnosis.ts';
import { conntrackFull } from './conntrack-full.ts';
import { mtuMismatch } from './mtu-mismatch.ts';
import { serviceVipUnreachable } from './service-vip-unreachable.ts';

export const network: Subsystem = { diagnoses: [conntrackFull, mtuMismatch, serviceVipUnreachable] };
