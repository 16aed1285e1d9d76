import type { Cluster } from '../../model/cluster.ts';
import { defineDiagnosis, type Candidate } from '../../model/diagnosis.ts';
import { hours } from '../../model/time.ts';
import { namedInMessages, ofCluster } from '../shared/needs.ts';
import { jobReported } from './job.ts';
import { runFailures } from './run-failure.ts';

export const testFailed = defineDiagnosis({
  id: 'ci/test-failed',
  summary: 'A CI step, test or invariant failed, or the job was stopped.',
  component: 'CI',
  fix: 'Follow the finding that explains it; with none, its own error is the place to start.',
  details:
    'The reason is taken from the first step that failed: the assertions of its tests, or else its own error. A name ' +
    'that both failed and passed is a flake and is only counted. A finding explains a failure that quotes it or ' +
    'names its operator, pod or machine.',
  signals: [jobReported],
  canBeRoot: false,
  layer: 'test',
  lacks: [...namedInMessages({ lagMs: hours(6) }), ofCluster('works', { lagMs: hours(6), when: waitedForCluster })],
  find: (cluster: Cluster) => cluster.derive(runFailures).drafts,
});

/** Whether the installer only gave up waiting. Any fault that the cluster still has may then explain it. */
function waitedForCluster({ failure }: Candidate): boolean {
  const waited =
    /timed out|deadline exceeded|did not finish|failed to initialize|Bootstrap failed|Failed waiting|not stable/;
  return failure?.class === 'install' && waited.test(failure.reason);
}
