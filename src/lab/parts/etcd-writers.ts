import { maxBy, percentile } from '../../model/collections.ts';
import type { LabEtcdMember } from './etcd-cluster.ts';
import { call } from './http.ts';
import { stopwatch } from './wait.ts';

const WRITE_EVERY_SECONDS = 0.2;
const WRITE_LIMIT_SECONDS = 8;

export type WriteFigures = {
  /** The longest time in which no member committed a write. */
  outageSeconds: number;
  /** The same for a client that stays with one member: the worst of the three. */
  memberOutageSeconds: number;
  /** The median time of a write through the slowest member. */
  slowestMemberWriteMs: number | null;
};

interface Commit {
  at: number;
  tookSeconds: number;
}

export function put({ url }: LabEtcdMember, key: string, value: string, limitSeconds?: number): Promise<string> {
  return call(`${url}/v3/kv/put`, { key: btoa(key), value: btoa(value) }, limitSeconds);
}

/** Writes and reads through every member until the function returned is called. An idle etcd shows no fault. */
export function startWriters(members: LabEtcdMember[]): () => WriteFigures {
  const elapsed = stopwatch();
  const commits = members.map((): Commit[] => []);

  async function renewLease(member: LabEtcdMember, log?: Commit[]): Promise<void> {
    const key = `/leases/${member.host.name}`;
    const took = stopwatch();
    await put(member, key, new Date().toISOString(), WRITE_LIMIT_SECONDS);
    log?.push({ at: elapsed(), tookSeconds: took() });
    await call(`${member.url}/v3/kv/range`, { key: btoa(key) }, WRITE_LIMIT_SECONDS);
  }

  // Nothing waits for the write before, which would add the client's timeout to every outage. A failure is a gap.
  const timer = setInterval(() => {
    members.forEach((member, index) => void renewLease(member, commits[index]).catch(() => {}));
  }, WRITE_EVERY_SECONDS * 1000);

  return () => {
    clearInterval(timer);
    const end = elapsed();
    const medians = commits.map((log) =>
      percentile(
        log.map(({ tookSeconds }) => tookSeconds * 1000),
        50,
      ),
    );
    return {
      outageSeconds: longestGap(commits.flat(), end),
      memberOutageSeconds: Math.max(...commits.map((log) => longestGap(log, end))),
      slowestMemberWriteMs: maxBy(medians, (median) => median ?? Infinity) ?? null,
    };
  };
}

function longestGap(commits: Commit[], end: number): number {
  const times = [...commits.map(({ at }) => at).sort((a, b) => a - b), end];
  return Math.max(...times.map((time, index) => time - (times[index - 1] ?? 0)));
}
