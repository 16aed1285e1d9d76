import { UsageError } from '../../model/errors.ts';

/** A place in Google Cloud Storage. */
export interface Location {
  bucket: string;
  /** Without a slash at either end. */
  path: string;
  /** What comes before the bucket in a URL of the kind that the user gave. */
  site: string;
}

export interface RemoteRun {
  url: string;
  job: string;
  /** A string, since build ids exceed 2^53. */
  buildId: string;
}

const SITES = [
  /^gs:\/\//i,
  /^https?:\/\/(?:storage\.googleapis\.com|storage\.cloud\.google\.com|console\.cloud\.google\.com\/storage\/browser)\//i,
  // Prow's pages of a run and of a job, and gcsweb.
  /^https?:\/\/[^/]+\/(?:(?:view|job-history)\/gc?s|gcs)\//i,
];
const JOB = String.raw`(?:^|/)(?:logs|pr-logs/directory|pr-logs/pull/(?:[^/]+/)?(?:\d+|batch))/(?<job>[^/]+)`;
const JOB_PATH = new RegExp(`${JOB}$`);
const RUN_PATH = new RegExp(String.raw`^.*?${JOB}/(?<buildId>\d+)(?=/|$)`);

export function isRemote(input: string): boolean {
  return /^(?:gs|https?):\/\//i.test(input);
}

/** Only the bucket and path are taken from a URL; its own host is never contacted. */
export function locate(url: string): Location {
  const site = SITES.map((pattern) => pattern.exec(url)?.[0]).find(Boolean);
  const rest = url.slice(site?.length);
  const [bucket = '', ...parts] = (/^gs:/i.test(url) ? rest : decodePath(rest)).split('/').filter(Boolean);
  if (!site || !/^[a-z\d][\w.-]+$/.test(bucket)) {
    throw new UsageError(`${url}: not a Prow, gcsweb or gs:// URL. Download it, and give the file instead.`);
  }
  return { bucket, path: parts.join('/'), site: site.replace('/job-history/', '/view/') };
}

function decodePath(text: string): string {
  const path = text.replace(/[?#].*/s, '');
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** The run that a location is, or lies in. */
export function runAt({ site, bucket, path }: Location): RemoteRun | undefined {
  const match = RUN_PATH.exec(path);
  const { job, buildId } = match?.groups ?? {};
  return match && job && buildId ? { url: `${site}${bucket}/${match[0]}`, job, buildId } : undefined;
}

export function isJob(location: Location): boolean {
  return !runAt(location) && JOB_PATH.test(location.path);
}

/** A bucket, a job, a pull request or the like: far more than one analysis should download. */
export function holdsManyRuns(location: Location): boolean {
  return !runAt(location) && /^(?:$|logs(?:\/[^/.]+)?$|logs\/periodic-[^/]+$|pr-logs(?:\/|$))/.test(location.path);
}
