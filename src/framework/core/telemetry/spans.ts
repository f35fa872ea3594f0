// A server span for each request, after OpenTelemetry's semantic conventions for MCP.

import { ErrorCode } from "../../protocol/errors.js";
import { versionOf } from "../../sources/entry.js";
import type { Logger } from "../../support/logger.js";
import { andThen } from "../../support/maybe-promise.js";
import type { Call } from "../call.js";
import type { MethodTable } from "../method-table.js";
import type { Observer } from "../pipeline.js";
import { type Ending, endingOf, quoted, sessionOf, subjectOf } from "./facts.js";
import { type Attributes, SPAN_KIND_SERVER, type Span, STATUS_ERROR, type Tracer } from "./opentelemetry.js";
import { loadTracing, parentOf } from "./propagation.js";

/** Like HTTP's 4xx, these are the caller's faults, and do not count as a server's errors. */
const CALLER_FAULTS: readonly unknown[] = [
  ErrorCode.ParseError,
  ErrorCode.InvalidRequest,
  ErrorCode.MethodNotFound,
  ErrorCode.InvalidParams,
  ErrorCode.ResourceNotFound,
];

/** A span is active while its call runs, so the handler's own spans are its children. */
export function spanObserver(tracer: Tracer, methods: MethodTable, logger: Logger): Observer {
  const inSpan = (call: Call, run: () => void): void => {
    const { context, links } = parentOf(call.meta);
    const options = { kind: SPAN_KIND_SERVER, attributes: attributesOf(call), links };
    tracer.startActiveSpan(methods.route(call.method) ? nameOf(call) : "_OTHER", options, context, (span) => {
      call.span = span;
      run();
    });
  };
  return {
    around: (call, run) => andThen(loadTracing(logger), () => inSpan(call, run)),
    end: (call, outcome) => call.span && endSpan(call.span, endingOf(call, outcome)),
  };
}

function endSpan(span: Span, { outcome, code, errorId }: Ending): void {
  if (outcome !== "ok" && outcome !== "input_required") {
    const errorType = CALLER_FAULTS.includes(code) ? undefined : String(code ?? outcome);
    span.setAttributes({ "rpc.response.status_code": code?.toString(), "error.type": errorType });
    if (errorType) span.setStatus({ code: STATUS_ERROR, message: errorId && `The log has it under ${errorId}.` });
  }
  span.end();
}

/** Backends index names, so one holds only what the server has registered, never what a caller made up. */
function nameOf(call: Call): string {
  const { prompt, tool } = subjectOf(call);
  return call.entry && (prompt ?? tool) !== undefined ? `${call.method} ${call.entry.names[0]}` : call.method;
}

function attributesOf(call: Call): Attributes {
  const { id, method, transport, client, entry } = call;
  const { prompt, tool, resource } = subjectOf(call);
  const version = entry && versionOf(entry);
  const isHttp = transport.header !== undefined;
  return {
    "mcp.method.name": quoted(method),
    "mcp.protocol.version": quoted(client.version),
    "mcp.session.id": sessionOf(call),
    "mcp.resource.uri": resource,
    "jsonrpc.request.id": quoted(String(id)),
    "gen_ai.prompt.name": prompt,
    "gen_ai.tool.name": tool,
    "gen_ai.operation.name": method === "tools/call" ? "execute_tool" : undefined,
    "cuecard.version.digest": version?.digest,
    "cuecard.version.commit": version?.commit,
    "cuecard.version.channel": version?.channel,
    "network.transport": isHttp ? "tcp" : "pipe",
    "network.protocol.name": isHttp ? "http" : undefined,
    "client.address": isHttp && transport.address !== "unknown" ? transport.address : undefined,
  };
}
