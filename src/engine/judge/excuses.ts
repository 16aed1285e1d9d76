// Decides whether planned work accounts for a finding.
import type { Cluster } from '../../model/cluster.ts';
import { distinct } from '../../model/collections.ts';
import type { Candidate, Excuse } from '../../model/diagnosis.ts';
import type { Activity } from '../../model/interval.ts';
import { byStart, elapsed, minutes, type Time } from '../../model/time.ts';
import { listOf } from '../../model/words.ts';
import { Neighbours } from './places.ts';

// A step's effects, such as refused connections, can come slightly before the event that announces it.
const LEAD_MS = minutes(1);
const DEFAULT_GRACE_MS = minutes(1);
const ACTIVE_GRACE_MS = minutes(2);

interface Window {
  activity: Activity;
  start: Time | undefined;
  /** Infinity for an activity that is still running within its usual time. */
  end: Time;
}

export interface Excused {
  why: string;
  /** Set where one activity accounts for everything in its time, so that its findings can be listed together. */
  settledBy?: Activity;
}

export class Excuser {
  private readonly settling: Activity[];
  private readonly nearby = new Map<string, Neighbours<Activity>>();

  constructor(private readonly cluster: Cluster) {
    this.settling = cluster.activities().filter(({ settlesInMs }) => settlesInMs !== undefined);
  }

  excuse(finding: Candidate, excuses: readonly Excuse[]): Excused | undefined {
    const settledBy = this.settling.find((activity) => this.settles(activity, finding));
    if (settledBy) return { why: `It happened during ${settledBy.description}, and is over.`, settledBy };
    const windows = excuses.flatMap((excuse) =>
      this.activitiesFor(excuse)
        .near(finding)
        .filter(
          ({ item, assumed }) => (!assumed || finding.chosen) && (excuse.when?.(item, finding, this.cluster) ?? true),
        )
        .map(({ item }) => this.windowOf(item, graceFor(finding, excuse))),
    );
    const covering = this.cover(finding, windows.sort(byStart));
    if (covering.length === 0) return undefined;
    const during = listOf(distinct(covering.map(({ activity }) => activity.description)));
    const running = covering.some(({ end }) => end === Infinity);
    if (!running && finding.status === 'active')
      return { why: `It began during ${during}, and has had little time to pass since.` };
    return {
      why: running
        ? `It belongs to ${during}, still within its usual time.`
        : `It happened during ${during}, and did not outlast it.`,
    };
  }

  private settles(activity: Activity, finding: Candidate): boolean {
    if (activity.settlesInMs === undefined || finding.status !== 'recovered') return false;
    return this.cover(finding, [this.windowOf(activity, activity.settlesInMs)]).length > 0;
  }

  private activitiesFor({ activity, scope }: Excuse): Neighbours<Activity> {
    const key = `${activity} ${scope}`;
    if (!this.nearby.has(key))
      this.nearby.set(key, new Neighbours(this.cluster.activities(activity), scope, this.cluster));
    return this.nearby.get(key)!;
  }

  private windowOf(activity: Activity, graceMs: number): Window {
    const { start, end, usualMs } = activity;
    if (end !== undefined) return { activity, start, end: shifted(end, graceMs) };
    const overdue = start !== undefined && (this.cluster.age(start) ?? 0) > usualMs;
    return { activity, start, end: overdue ? shifted(start, usualMs) : Infinity };
  }

  /** The windows that together hold the finding from its start to its end, or none. */
  private cover(finding: Candidate, windows: readonly Window[]): Window[] {
    // A finding from an object's state lasts until now. One from messages ends with the last of them.
    const lastsUntilNow = finding.basis.length === 0 || finding.basis.some(({ source }) => source.medium === 'state');
    const end =
      finding.status === 'active' && lastsUntilNow ? this.nowFor(finding.start) : (finding.end ?? finding.start);
    const used: Window[] = [];
    let reached = finding.start ?? end;
    for (const window of windows) {
      const wait = elapsed(reached, window.start);
      if (window.end === Infinity && (wait ?? 0) <= LEAD_MS) return [...used, window];
      const gain = elapsed(reached, window.end);
      if (wait === undefined || wait > LEAD_MS || gain === undefined || gain < 0) continue;
      used.push(window);
      reached = window.end;
      if ((elapsed(end, reached) ?? -1) >= 0) return used;
    }
    return [];
  }

  private nowFor(start: Time | undefined): Time | undefined {
    return start !== undefined && start < 0 ? -1 : this.cluster.now;
  }
}

/** How long after the work a finding is still excused: less if it goes on, and not at all if it also has a defect. */
function graceFor({ status, defect }: Candidate, { graceMs = DEFAULT_GRACE_MS }: Excuse): number {
  if (status !== 'active') return graceMs;
  return defect ? 0 : Math.min(graceMs, ACTIVE_GRACE_MS);
}

// Ages are negative times. Moved past zero, one would be read as a date.
function shifted(time: Time, ms: number): Time {
  return time < 0 ? Math.min(time + ms, -1) : time + ms;
}
