import type { Cluster } from '../../model/cluster.ts';
import { distinct } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { elapsed, formatDuration, formatTime } from '../../model/time.ts';
import { client, word } from '../shared/commands.ts';
import { inSeconds } from '../shared/episodes.ts';
import { nodeEntity } from '../shared/nodes/state.ts';
import { stepSignal, type StepKind } from '../shared/nodes/step-signal.ts';
import { plannedWork, usualLengthMs } from './activities.ts';
import { firstStep, goingDown, type Maintenance } from './maintenance.ts';

export const plannedReboot = defineDiagnosis({
  id: 'node/planned-reboot',
  summary: 'A node was cordoned, drained and rebooted on purpose.',
  component: 'Machine Config Operator',
  fix: 'Nothing needs fixing. Pause the MachineConfigPool to choose when its nodes reboot.',
  details:
    'The node is NotReady for about five minutes in a cloud and up to twenty on bare metal. While a control-plane ' +
    'node is away, etcd changes leader and operators are briefly Degraded. A node that stays away longer is ' +
    'reported as node/not-ready.',
  signals: [stepSignal],
  canBeRoot: false,
  find: (cluster) =>
    plannedWork(cluster)
      .filter((maintenance) => !isOverdue(maintenance, cluster))
      .map((maintenance) => describeMaintenance(maintenance, cluster)),
});

// An overdue reboot is not routine. Another diagnosis reports what holds it up, such as a blocked drain.
function isOverdue(maintenance: Maintenance, cluster: Cluster): boolean {
  return !maintenance.isOver && (cluster.age(maintenance.start) ?? 0) > usualLengthMs(maintenance, cluster);
}

const TOLD: [StepKind[], string][] = [
  [['cordon', 'drain'], 'cordoned'],
  [['reboot', 'shutdown', 'power-off'], 'shut down'],
  [['not-ready'], 'NotReady'],
  [['ready'], 'Ready'],
  [['uncordon', 'updated'], 'schedulable'],
];

function describeMaintenance(maintenance: Maintenance, cluster: Cluster): Draft {
  const { node, start, end, steps, isOver } = maintenance;
  const down = goingDown(maintenance);
  const config = steps.find((step) => step.config)?.config;
  const told = TOLD.flatMap(([kinds, what]) => {
    const step = firstStep(maintenance, ...kinds);
    return step ? [{ step, text: step.start === undefined ? what : `${what} at ${formatTime(step.start)}` }] : [];
  });
  const length = elapsed(start, end);
  const soFar =
    maintenance.start === undefined
      ? 'and has not failed; the input does not show since when'
      : 'and is within its usual time';
  return {
    title: `${node ?? 'A node'} ${isOver ? 'was' : 'is being'} ${down ? 'rebooted' : 'drained'} as planned`,
    explanation: [
      told.length > 0 && `It was ${told.map(({ text }) => text).join(', ')}.`,
      length && `That took ${formatDuration(length)}.`,
      config && `The new configuration is ${config}.`,
    ]
      .filter(Boolean)
      .join(' '),
    confidence: 'high',
    variant: down ? 'reboot' : 'drain',
    status: isOver ? 'recovered' : 'active',
    start,
    end,
    chosen: steps[0].chosen,
    entities: [nodeEntity(node)],
    evidence: distinct([down, ...told.map(({ step }) => step), steps[0]]).map(({ evidence }) => evidence),
    measurements: {
      durationSeconds: inSeconds(length),
      notReadySeconds: inSeconds(
        elapsed(firstStep(maintenance, 'not-ready')?.start, firstStep(maintenance, 'ready')?.start),
      ),
    },
    harmless: {
      why: isOver ? 'It was done on purpose, and the node came back.' : `It is done on purpose, ${soFar}.`,
    },
    next: [
      {
        command: `${client(cluster)} get events -n default --field-selector involvedObject.name=${word(node, 'NODE')}`,
        why: 'lists each step of it',
      },
    ],
  };
}
