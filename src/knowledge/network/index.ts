import type { Subsystem } from '../../model/diagnosis.ts';
import { cniNotReady } from './cni-not-ready.ts';
import { conntrackFull } from './conntrack-full.ts';
import { ingressUnreachable } from './ingress-unreachable.ts';
import { mtuMismatch } from './mtu-mismatch.ts';
import { podIpExhausted } from './pod-ip-exhausted.ts';
import { proxyMisconfigured } from './proxy-misconfigured.ts';
import { serviceNoEndpoints } from './service-no-endpoints.ts';
import { serviceVipUnreachable } from './service-vip-unreachable.ts';

export const network: Subsystem = {
  diagnoses: [
    cniNotReady,
    conntrackFull,
    ingressUnreachable,
    mtuMismatch,
    podIpExhausted,
    proxyMisconfigured,
    serviceNoEndpoints,
    serviceVipUnreachable,
  ],
  reads: ['endpoints'],
};
