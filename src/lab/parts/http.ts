import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import type { Json } from '../../model/json.ts';

/** A GET, or a POST of `body` as JSON. Rejects, with the server's words, on any status but 200. */
export function call(url: string, body?: Json, limitSeconds = 30): Promise<string> {
  const options = { method: body ? 'POST' : 'GET', signal: AbortSignal.timeout(limitSeconds * 1000) };
  return new Promise((done, fail) => {
    request(url, options, (response) => {
      text(response).then((answer) => (response.statusCode === 200 ? done(answer) : fail(new Error(answer))), fail);
    })
      .on('error', fail)
      .end(body && JSON.stringify(body));
  });
}
