// The parts of OpenTelemetry's API that Cuecard uses, by shape, so that its types do not need the package.

export type Attributes = Record<string, string | undefined>;

export interface SpanContext {
  traceId: string;
  spanId: string;
  traceFlags: number;
}

export interface Span {
  spanContext(): SpanContext;
  setAttributes(attributes: Attributes): unknown;
  setStatus(status: { code: number; message?: string }): unknown;
  end(): void;
}

export interface TraceContext {
  getValue(key: symbol): unknown;
  setValue(key: symbol, value: unknown): TraceContext;
  deleteValue(key: symbol): TraceContext;
}

/**
 * An OpenTelemetry tracer.
 *
 * @example new MCPServer({ name: "team", version: "1.0.0", tracer: trace.getTracer("team") });
 */
export interface Tracer {
  startActiveSpan<T>(name: string, options: object, context: TraceContext | undefined, run: (span: Span) => T): T;
}

export const SPAN_KIND_SERVER = 1;
export const STATUS_ERROR = 2;
