import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { minutes } from '../../model/time.ts';
import { inNamespace, word } from '../shared/commands.ts';
import { podsDown } from '../shared/needs.ts';
import { draftOf, whoOf, workloadIncidents } from '../shared/pods/incidents.ts';

export const schedulingGated = defineDiagnosis({
  id: 'workload/scheduling-gated',
  summary: 'A pod is held back from scheduling by a gate that no controller has lifted.',
  component: 'Workload / scheduling',
  fix: 'Look at the controller that owns the gate, such as a job queue, or remove the gate.',
  details: 'Gates are set on purpose, so a wait of up to half an hour is harmless.',
  signals: [],
  canBeRoot: true,
  breaks: podsDown('starts'),
  find(cluster) {
    const gated = cluster.all('Pod').filter((pod) => pod.condition('PodScheduled')?.reason === 'SchedulingGated');
    return workloadIncidents(
      cluster,
      [],
      gated.map((pod) => ({ pod })),
    ).map((incident): Draft => {
      const { pod } = incident.shown[0]!;
      return {
        ...draftOf(incident),
        title: `A scheduling gate holds back ${whoOf(incident)}`,
        explanation: 'The scheduler ignores a pod until all of its gates are removed.',
        confidence: 'low',
        evidence: [pod.condition('PodScheduled')!.cite()],
        harmless: (cluster.age(pod.createdAt) ?? 0) <= minutes(30) ? { why: 'It has not waited long.' } : undefined,
        next: [
          {
            command: `${inNamespace(cluster, pod.namespace)} get pod ${word(pod.name, 'POD')} -o jsonpath='{.spec.schedulingGates}'`,
            why: 'names the gates',
          },
        ],
      };
    });
  },
});
