import type { Cluster } from '../../model/cluster.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { qualifiedName } from '../../model/entity.ts';
import type { Condition, Resource } from '../../model/resource.ts';
import { elapsed, hours } from '../../model/time.ts';
import { shorten } from '../../model/words.ts';
import { describe, podLogs } from '../shared/commands.ts';
import { ofPods } from '../shared/needs.ts';
import { lastWordsOf } from './last-words.ts';

export const jobFailed = defineDiagnosis({
  id: 'workload/job-failed',
  summary: 'A Job has given up: it ran out of retries or of time.',
  component: 'Workload',
  fix: "Mend what its pods' logs report, or raise its deadline; then delete the Job and run it again.",
  details:
    "A fault of its pods is the cause. It is harmless if it was long ago, or if its CronJob's later run succeeded.",
  signals: [],
  canBeRoot: true,
  layer: 'outcome',
  lacks: [ofPods('serves')],
  find: (cluster) =>
    cluster.all('Job').flatMap((job) => {
      const failed = job.condition('Failed');
      return failed?.status === 'True' ? [describeJob(job, failed, cluster)] : [];
    }),
});

function describeJob(job: Resource, failed: Condition, cluster: Cluster): Draft {
  const pod = cluster.podsOf(job).at(-1);
  const words = pod && lastWordsOf(pod, undefined, cluster);
  const succeededAt = job.owner && cluster.get(job.owner)?.time('status', 'lastSuccessfulTime');
  const isOver =
    (elapsed(failed.since, succeededAt) ?? 0) > 0 ||
    (!job.source.chosen && (cluster.age(failed.since) ?? 0) > hours(24));
  return {
    title: `Job ${qualifiedName(job)} failed`,
    explanation: `${failed.message || 'It has given up'}.${words ? ` Its last words: ${shorten(words.text, 220)}` : ''}`,
    confidence: 'low',
    variant: failed.reason === 'DeadlineExceeded' ? 'deadline' : 'retries',
    // A failed Job stays failed, so its state does not say whether the fault goes on. With no pod left, it is over.
    status: isOver || (!pod && !job.source.chosen) ? 'recovered' : undefined,
    start: failed.since,
    end: failed.since,
    chosen: job.source.chosen,
    entities: [job],
    evidence: [...(words ? [words.evidence] : []), failed.cite()],
    messages: words?.ending,
    harmless: isOver ? { why: 'It was over a day ago, or a later run has succeeded.' } : undefined,
    next: [{ command: pod ? podLogs(cluster, pod) : describe(cluster, 'job', job), why: 'shows why it failed' }],
  };
}
