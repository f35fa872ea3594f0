/** JSON-RPC error codes. The last three are Cuecard's own, outside the reserved range and named after HTTP's. */
export const ErrorCode = {
  ParseError: -32700,
  InvalidRequest: -32600,
  MethodNotFound: -32601,
  InvalidParams: -32602,
  InternalError: -32603,
  /** A modern client gets `InvalidParams` in its place. */
  ResourceNotFound: -32002,
  HeaderMismatch: -32020,
  MissingClientCapability: -32021,
  UnsupportedProtocolVersion: -32022,
  Timeout: 408,
  RateLimited: 429,
  Unavailable: 503,
} as const;

/**
 * A failure that the client may read. Any other error is logged and masked. The code defaults to -32602.
 *
 * @example throw new MCPError("No such ticket");
 * @example throw new MCPError(ErrorCode.Unavailable, "The tracker is down", { retry: true });
 */
export class MCPError extends Error {
  override readonly name = "MCPError";
  readonly code: number;
  readonly data: unknown;

  constructor(message: string);
  constructor(code: number, message: string, data?: unknown);
  constructor(first: number | string, message?: string, data?: unknown) {
    super(typeof first === "string" ? first : message);
    this.code = typeof first === "string" ? ErrorCode.InvalidParams : first;
    this.data = data;
  }
}
