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
