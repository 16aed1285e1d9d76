import type { Subsystem } from '../../model/diagnosis.ts';
import { isAccountedFor } from './accounted.ts';
import { callsFailing } from './failing.ts';
import { misaddressed } from './misaddressed.ts';
import { podDns } from './pod-dns.ts';
import { serviceMissing } from './service-missing.ts';
import { storeRefuses } from './store-refuses.ts';

/** Applications, and their calls to one another. */
export const calls: Subsystem = {
  diagnoses: [callsFailing, misaddressed, podDns, serviceMissing, storeRefuses],
  accountsFor: isAccountedFor,
  reads: ['configmaps', 'namespaces', 'replicasets.apps'],
};
