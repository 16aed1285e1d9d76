/** The user's request or input cannot be acted on. The message is shown as it is, and the exit status is 2. */
export class UsageError extends Error {
  override name = 'UsageError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
