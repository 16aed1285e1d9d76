// The conventions of Kubernetes' HTTP API: errors as a Status, query parameters, and streamed responses.
import type { Status, StatusDetails } from 'kubernetes-types/meta/v1.js';

const REASONS = { 400: 'BadRequest', 404: 'NotFound', 405: 'MethodNotAllowed', 500: 'InternalError' } as const;

/** A refusal that is sent as a Kubernetes Status, whose message clients show. */
export class ApiError extends Error {
  constructor(
    readonly code: keyof typeof REASONS,
    message: string,
    private readonly details: StatusDetails = {},
  ) {
    super(message);
  }

  toResponse(): Response {
    const { code, message, details } = this;
    const status: Status = {
      kind: 'Status',
      apiVersion: 'v1',
      metadata: {},
      status: 'Failure',
      message,
      reason: REASONS[code],
      details,
      code,
    };
    return Response.json(status, { status: code, headers: code === 405 ? { Allow: 'GET, HEAD' } : {} });
  }
}

export function noSuchPath(): ApiError {
  return new ApiError(404, 'the server could not find the requested resource');
}

export function flagIn(query: URLSearchParams, name: string): boolean {
  return ['true', '1'].includes(query.get(name) ?? '');
}

export function countIn(query: URLSearchParams, name: string): number | undefined {
  const text = query.get(name);
  if (text === null) return undefined;
  if (!/^\d+$/.test(text)) throw new ApiError(400, `${name} must be a whole number, not "${text}"`);
  return Number(text);
}

/** A response that is written as `chunks` come, and only as fast as the client reads. */
export function streamResponse(
  chunks: AsyncGenerator<string | Buffer>,
  contentType: string,
  headers: Record<string, string> = {},
): Response {
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(Buffer.from(value));
    },
    cancel: () => void chunks.return(undefined),
  });
  return new Response(body, { headers: { ...headers, 'Content-Type': contentType, 'Transfer-Encoding': 'chunked' } });
}

// Timers overflow at 2^31 ms.
const LONGEST_WAIT_SECONDS = 2_000_000;

/** Nothing in a bundle changes, so a watch only waits: for the client to leave, or for the time that it set. */
export async function untilClientLeaves(request: Request, timeoutSeconds = 0): Promise<void> {
  if (request.signal.aborted) return;
  await new Promise<void>((resolve) => {
    const timer =
      timeoutSeconds > 0 ? setTimeout(resolve, Math.min(timeoutSeconds, LONGEST_WAIT_SECONDS) * 1000) : undefined;
    request.signal.addEventListener('abort', () => resolve(clearTimeout(timer)), { once: true });
  });
}
