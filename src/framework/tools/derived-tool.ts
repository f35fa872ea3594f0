import { error } from "../content/helpers.js";
import type { Forward, Outcome } from "../core/call.js";
import type { ToolItem } from "../definitions/tool.js";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import type { CallToolResult, JsonObject, LooseObject, ToolListing } from "../protocol/types.js";
import { OwnMetaKey } from "../protocol/versions.js";

/** A tool that the server works out from what a caller sees. It stands for another request, or runs by itself. */
export type DerivedTool = {
  readonly name: string;
  readonly place: string;
  listing(): ToolListing;
} & ({ forwardOf(args: JsonObject): Forward; item?: undefined } | { item: ToolItem; forwardOf?: undefined });

/** After every tool of the program's own. */
export const DERIVED_PLACE = "2";

const FIXABLE_BY_MODEL: readonly number[] = [ErrorCode.InvalidParams, ErrorCode.ResourceNotFound];

/** A call that is `method` to middleware, logs and limits. A refusal becomes a tool error, which the model can act on. */
export function forwardTo<R>(method: string, params: JsonObject, toolResultOf: (result: R) => CallToolResult): Forward {
  const answerOf = (outcome: Outcome): Outcome => {
    if (!(outcome instanceof MCPError)) return toolResultOf(outcome as R);
    if (!FIXABLE_BY_MODEL.includes(outcome.code)) return outcome;
    const issues = (outcome.data as LooseObject | undefined)?.issues;
    return { ...error(outcome.message), _meta: issues && { [OwnMetaKey.issues]: issues } };
  };
  // Each round of a call starts from parameters that no earlier one has touched.
  return { method, paramsOf: ({ name, arguments: _, ...sent }) => ({ ...sent, ...structuredClone(params) }), answerOf };
}
