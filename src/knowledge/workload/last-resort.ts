import type { Candidate, Edge } from '../../model/diagnosis.ts';

const isFault = ({ id, harmless }: Candidate): boolean =>
  !harmless &&
  !/^(?:operator\/(?:degraded|progressing)|upgrade\/|ci\/|network\/service-no|workload\/(?:rollout-stalled|job-failed))/.test(
    id,
  );

/** For findings that only sum up a workload's state: any fault of its pods is the better answer. */
export const ANY_FAULT_OF_ITS_PODS: readonly Edge[] = [
  { id: '*', scope: 'pod', when: isFault },
  { id: '*', scope: 'quoted', when: isFault },
];
