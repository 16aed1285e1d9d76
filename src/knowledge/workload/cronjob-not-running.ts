import { groupBy } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entityKey, qualifiedName } from '../../model/entity.ts';
import { shorten } from '../../model/words.ts';
import { describe } from '../shared/commands.ts';

const BAD_SCHEDULE = /^(?:Unparse?ableSchedule|InvalidSchedule|UnknownTimeZone|FailedNeedsStart)$/;

export const cronJobNotRunning = defineDiagnosis({
  id: 'workload/cronjob-not-running',
  summary: 'A CronJob starts no Jobs: it is suspended, or its schedule cannot be followed.',
  component: 'Workload',
  fix: 'Correct its schedule or time zone, set startingDeadlineSeconds if it missed too many starts, or resume it.',
  details: 'Suspending is a choice, so it is listed as harmless.',
  signals: [],
  canBeRoot: true,
  find(cluster) {
    const warnings = cluster
      .events()
      .filter(({ about, reason }) => about.kind === 'CronJob' && BAD_SCHEDULE.test(reason));
    const broken = [...groupBy(warnings, ({ about }) => entityKey(about)).values()].map(([event]): Draft => ({
      title: `CronJob ${qualifiedName(event.about)} cannot follow its schedule`,
      explanation: `Its controller says: ${shorten(event.message, 220)}`,
      confidence: 'medium',
      variant: 'bad-schedule',
      start: event.start,
      end: event.end,
      chosen: event.source.chosen,
      entities: [event.about],
      evidence: [event.cite()],
      next: [{ command: describe(cluster, 'cronjob', event.about), why: 'shows its schedule and its last run' }],
    }));
    const suspended = cluster
      .all('CronJob')
      .filter((each) => each.at('spec', 'suspend') === true)
      .map((cronJob): Draft => ({
        title: `CronJob ${qualifiedName(cronJob)} is suspended`,
        explanation: 'It starts no Jobs until spec.suspend is unset.',
        confidence: 'high',
        variant: 'suspended',
        status: 'active',
        entities: [cronJob],
        evidence: [cronJob.cite('spec', 'suspend')],
        harmless: { why: 'Someone chose to suspend it.' },
      }));
    return [...broken, ...suspended];
  },
});
