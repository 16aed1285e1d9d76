import { defineDiagnosis } from '../../model/diagnosis.ts';
import { listOf } from '../../model/words.ts';

const IS_DEFAULT = 'storageclass.kubernetes.io/is-default-class';

export const severalDefaultClasses = defineDiagnosis({
  id: 'storage/several-default-classes',
  summary: 'More than one storage class is marked as the default.',
  component: 'Storage',
  fix: `Set ${IS_DEFAULT} to "false" on all but one.`,
  details: 'Since Kubernetes 1.26 the newest default is used; before, claims that name no class are refused.',
  signals: [],
  canBeRoot: true,
  find(cluster) {
    const defaults = cluster.all('StorageClass').filter((each) => each.annotation(IS_DEFAULT) === 'true');
    if (defaults.length < 2) return [];
    const refusal = [
      ...cluster.events().map((event) => ({ ...event, text: event.message })),
      ...cluster.pastes.flat(),
    ].find(({ text }) => text.includes('default StorageClasses were found'));
    return [
      {
        title: `${listOf(defaults.map(({ name }) => name))} are each the default storage class`,
        explanation: refusal
          ? 'Claims that name no class are refused.'
          : 'A claim that names no class may not get the one that was meant.',
        confidence: 'high',
        status: 'active',
        entities: defaults,
        evidence: [...(refusal ? [refusal.cite()] : []), ...defaults.map((each) => each.cite())],
        harmless: refusal ? undefined : { why: 'No claim is shown to be refused for it.' },
      },
    ];
  },
});
