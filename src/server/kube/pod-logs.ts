import type { Bundle } from '../../browse/store/bundle.ts';
import { logs } from '../../browse/verbs/logs.ts';
import { parseTime } from '../../formats/time.ts';
import { seconds } from '../../model/time.ts';
import { countIn, flagIn } from './query.ts';
import { ApiError } from './status.ts';
import { streamResponse, untilClientLeaves } from './streams.ts';

export async function podLog(bundle: Bundle, namespace: string, pod: string, request: Request): Promise<Response> {
  const query = new URL(request.url).searchParams;
  const sinceSeconds = countIn(query, 'sinceSeconds');
  const sinceTime = parseTime(query.get('sinceTime') ?? '');
  if (query.has('sinceTime') && sinceTime === undefined) throw new ApiError(400, 'sinceTime must be an RFC 3339 time');
  const { text } = await logs(bundle, `pods/${pod}`, {
    namespace,
    container: query.get('container') ?? undefined,
    previous: flagIn(query, 'previous'),
    timestamps: flagIn(query, 'timestamps'),
    tail: countIn(query, 'tailLines'),
    since: sinceSeconds === undefined ? undefined : seconds(sinceSeconds),
    sinceTime,
  });
  const follows = flagIn(query, 'follow') && !flagIn(query, 'previous');
  return streamResponse(
    body(text, countIn(query, 'limitBytes') ?? Infinity, follows ? request : undefined),
    'text/plain; charset=utf-8',
  );
}

async function* body(
  text: AsyncIterable<string>,
  limitBytes: number,
  follower: Request | undefined,
): AsyncGenerator<Buffer> {
  let room = limitBytes;
  for await (const chunk of text) {
    const bytes = Buffer.from(chunk).subarray(0, room);
    yield bytes;
    room -= bytes.length;
    if (room === 0) return;
  }
  // A viewer such as k9s would take the end of a followed log for a lost connection, and fetch it again.
  if (follower) await untilClientLeaves(follower);
}
