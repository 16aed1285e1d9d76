// Says what would block or endanger an upgrade or a drain.
import type { JoinedCluster } from '../engine/cluster/cluster.ts';
import { loadKnowledge, type Knowledge } from '../engine/knowledge.ts';
import { safe, safeCommand, safeEvidence } from '../engine/report.ts';
import { outagesIn } from '../knowledge/collection/index.ts';
import { groupBy } from '../model/collections.ts';
import { messageOf, UsageError } from '../model/errors.ts';
import type { CheckResult, Obstacle, Preflight } from '../model/preflight.ts';
import { listOf, plural, shorten } from '../model/words.ts';
import { CheckSheet, COLLECT_ALL, type PreflightCheck } from './check.ts';
import { budgets } from './checks/budgets.ts';
import { certificates } from './checks/certificates.ts';
import { drain } from './checks/drain.ts';
import { etcd } from './checks/etcd.ts';
import { nodes, versionSkew } from './checks/nodes.ts';
import { addOnOperators, operators } from './checks/operators.ts';
import { pools } from './checks/pools.ts';
import { removedApis } from './checks/removed-apis.ts';
import { adminAcks, upgradeable } from './checks/upgradeable.ts';
import { version } from './checks/version.ts';
import { webhooks } from './checks/webhooks.ts';
import { planOf, type PreflightPlan } from './plan.ts';
import { PREFLIGHT_READS } from './reads.ts';

export interface PreflightOptions {
  /** By default the next minor version. */
  to?: string;
  /** Ask about draining this node instead. */
  drain?: string;
  /** The ids of checks to leave out. */
  skip?: readonly string[];
}

const CHECKS: readonly PreflightCheck[] = [
  version,
  upgradeable,
  adminAcks,
  operators,
  addOnOperators,
  pools,
  nodes,
  versionSkew,
  etcd,
  budgets,
  drain,
  webhooks,
  removedApis,
  certificates,
];
const INPUT_CHECK = { id: 'input', summary: 'All the objects in the input could be read.' };
const MOST_ENTITIES = 50;
const LONGEST_EXPLANATION = 700;

/** The cluster must be read with this, or the checks lack their objects. */
export async function preflightKnowledge(): Promise<Knowledge> {
  const knowledge = await loadKnowledge();
  return { ...knowledge, subsystems: [...knowledge.subsystems, { diagnoses: [], reads: PREFLIGHT_READS }] };
}

export function refuseUnknownChecks(skip: readonly string[] = []): void {
  const ids = [...CHECKS, INPUT_CHECK].map(({ id }) => id);
  const unknown = skip.find((id) => !ids.includes(id));
  if (unknown !== undefined) throw new UsageError(`there is no check ${unknown}. There are ${listOf(ids, Infinity)}.`);
}

export function preflight(cluster: JoinedCluster, inputs: string[], options: PreflightOptions = {}): Preflight {
  const { skip = [] } = options;
  refuseUnknownChecks(skip);
  if (options.to !== undefined && options.drain !== undefined)
    throw new UsageError('ask about an upgrade or about a drain, not both.');
  const plan = planOf(cluster, options);
  // No check reads a log.
  const unread = [...outagesIn(cluster), ...cluster.problems].filter(
    ({ file, hidesNothing }) => !hidesNothing && !/\.log$|\/logs\b/.test(file),
  );
  const input: PreflightCheck = {
    ...INPUT_CHECK,
    run(_, sheet) {
      if (unread.length > 0)
        sheet.lacks(`${plural(unread.length, 'part')} of the input that could not be read`, COLLECT_ALL);
      return plural(cluster.harvest.files, 'file');
    },
  };
  const applying = CHECKS.filter(
    ({ isOfOpenShift, isOfDrains }) =>
      (!isOfOpenShift || plan.distribution !== 'Kubernetes') && (!plan.drain || isOfDrains),
  );
  const checks = [...applying, input].map((check) => resultOf(check, plan, skip.includes(check.id)));
  const has = (wanted: CheckResult['result']): boolean => checks.some(({ result }) => result === wanted);
  const verdicts = [has('blocker') && 'blocked', has('unknown') && 'unknown', has('warning') && 'at-risk'] as const;
  return cluster.harvest.credentials.removeFrom({
    schemaVersion: 1,
    inputs,
    verdict: verdicts.find((each) => each !== false) ?? 'ready',
    distribution: plan.distribution,
    from: plan.from?.text,
    to: plan.to?.text,
    drain: plan.drain,
    checks,
    problems: unread.map(({ file, reason }) => ({ file, reason: safe(reason) })),
  });
}

function resultOf(check: PreflightCheck, plan: PreflightPlan, isSkipped: boolean): CheckResult {
  const { id, summary } = check;
  if (isSkipped) return { id, summary, result: 'skipped', checked: '', obstacles: [], unseen: [] };
  const sheet = new CheckSheet(plan.cluster);
  let checked = '';
  try {
    checked = check.run(plan, sheet);
  } catch (error) {
    sheet.lacks(`objects that it can follow (${safe(messageOf(error))})`, COLLECT_ALL);
  }
  const obstacles = sheet.obstacles.map(safeObstacle);
  const unseen = [...groupBy(sheet.unseen, ({ what }) => what).values()].map(([{ what, collect }]) => ({
    what: safe(what),
    collect,
  }));
  const has = (wanted: Obstacle['severity']): boolean => obstacles.some(({ severity }) => severity === wanted);
  const results = [has('blocker') && 'blocker', unseen.length > 0 && 'unknown', has('warning') && 'warning'] as const;
  return { id, summary, result: results.find((each) => each !== false) ?? 'passed', checked, obstacles, unseen };
}

function safeObstacle({ severity, title, explanation, entities, evidence, remedy, command }: Obstacle): Obstacle {
  return {
    severity,
    title: safe(title),
    explanation: shorten(safe(explanation.replace(/ ?It says: $/, '')), LONGEST_EXPLANATION),
    entities: entities.slice(0, MOST_ENTITIES),
    evidence: evidence.map(safeEvidence),
    ...(remedy && { remedy }),
    ...(command && { command: safeCommand(command) }),
  };
}
