// Continues the trace that a request's `_meta` names.

import type { JsonObject } from "../../protocol/types.js";
import type { Logger } from "../../support/logger.js";
import type { MaybePromise } from "../../support/maybe-promise.js";
import type { SpanContext, TraceContext } from "./opentelemetry.js";

/** W3C Trace Context: no id is all zeros, there is no version ff, and only versions after 00 may add fields. */
const TRACEPARENT = /^(?!ff|00-.{52}.)[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-([\da-f]{2})(?:-|$)/;
/** What W3C Baggage allows, which is the longest of the fields. */
const LONGEST_FIELD = 8192;

const META_GETTER = {
  keys: Object.keys,
  get(meta: JsonObject, key: string): string | undefined {
    const value = meta[key];
    return typeof value === "string" && value.length <= LONGEST_FIELD ? value : undefined;
  },
};

let api: typeof import("@opentelemetry/api") | undefined;
let loading: Promise<void> | undefined;

/** Loads `@opentelemetry/api` for `parentOf`. It never rejects, and gives no promise once the package is there. */
export function loadTracing(logger: Logger): MaybePromise<void> {
  if (api) return;
  loading ??= importApi(logger);
  return loading;
}

async function importApi(logger: Logger): Promise<void> {
  // Bundlers take a package as optional only when its import stands in a `try`.
  try {
    api = await import("@opentelemetry/api");
  } catch (err) {
    logger.error({ err }, "Spans cannot continue their callers' traces. Install @opentelemetry/api beside cuecard");
  }
}

/** The client's span is the parent. One that is active here, such as the HTTP request's, then becomes a link. */
export function parentOf(meta: JsonObject): { context: TraceContext | undefined; links: { context: SpanContext }[] } {
  if (!api) return { context: undefined, links: [] };
  const { trace, propagation, createTraceState } = api;
  const ambient = api.context.active();
  // A program's propagators add baggage and other formats. It may have none, so the W3C fields are read here first.
  const remote = remoteSpanOf(meta);
  const state = META_GETTER.get(meta, "tracestate");
  const traceState = state ? createTraceState(state) : undefined;
  const continued = remote ? trace.setSpanContext(ambient, { ...remote, isRemote: true, traceState }) : ambient;
  const context = propagation.extract(continued, meta, META_GETTER);
  const active = trace.getSpan(ambient);
  return { context, links: active && active !== trace.getSpan(context) ? [{ context: active.spanContext() }] : [] };
}

export function remoteSpanOf(meta: JsonObject): SpanContext | undefined {
  const [, traceId, spanId, flags] = TRACEPARENT.exec(META_GETTER.get(meta, "traceparent") ?? "") ?? [];
  return traceId && spanId ? { traceId, spanId, traceFlags: Number(`0x${flags}`) } : undefined;
}
