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
