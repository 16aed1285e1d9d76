import { compareText } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { ByteStream } from '../byte-stream.ts';
import type { Transfer } from './download.ts';
import { listPages, objectBytes, type StoredObject } from './gcs.ts';
import { isJob, locate, runAt, type Location, type RemoteRun } from './location.ts';

const MAX_POINTER_BYTES = 4096;

/** A job's runs, newest first. */
export async function* runsOfJob(url: string, job: Location, transfer: Transfer): AsyncGenerator<RemoteRun> {
  if (!isJob(job)) throw new UsageError(`${url}: this is neither a run nor a job. A job's URL ends in logs/JOB.`);
  const prefix = `${job.path}/`;
  const builds: { id: string; pointer?: StoredObject }[] = [];
  for await (const { objects, prefixes } of listPages(url, job.bucket, { prefix, delimiter: '/' }, transfer)) {
    builds.push(...prefixes.map((folder) => ({ id: folder.slice(prefix.length, -1) })));
    // A presubmit's runs lie under their pull requests, and `pr-logs/directory/JOB/BUILD.txt` says where.
    builds.push(
      ...objects.map((pointer) => ({ id: pointer.name.slice(prefix.length).replace(/\.txt$/, ''), pointer })),
    );
  }
  const numbered = builds.filter(({ id }) => /^\d+$/.test(id));
  if (numbered.length === 0) throw new UsageError(`${url}: no runs are stored there. Check the job's name.`);

  for (const { id, pointer } of numbered.sort((a, b) => b.id.length - a.id.length || compareText(b.id, a.id))) {
    const place = pointer ? await follow(url, job, pointer, transfer) : { ...job, path: prefix + id };
    const run = place && runAt(place);
    if (run) yield run;
  }
}

async function follow(
  url: string,
  job: Location,
  pointer: StoredObject,
  transfer: Transfer,
): Promise<Location | undefined> {
  const stream = new ByteStream(objectBytes(job.bucket, pointer, transfer));
  const target = (await stream.take(MAX_POINTER_BYTES)).toString().trim();
  await stream.close();
  if (stream.failure) throw new UsageError(`${url}: ${pointer.name} cannot be downloaded (${stream.failure.message}).`);
  return /^gs:\/\/[a-z\d][\w.-]+\//.test(target) ? { ...locate(target), site: job.site } : undefined;
}
