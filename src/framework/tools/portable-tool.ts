import type { Forward } from "../core/call.js";
import type { ToolItem } from "../definitions/tool.js";
import { LONGEST_TOOL_NAME, portableSchema, uniqueName } from "../hosts/portable.js";
import { objectParam } from "../protocol/guards.js";
import type { ToolListing } from "../protocol/types.js";
import { memoized } from "../support/memoized.js";

interface PortableTool {
  readonly listing: ToolListing;
  /** Turns a call of it into one of the original. */
  readonly forward: Forward;
}

/** One of the program's tools as a known host gets it. Nothing, if model APIs take it as it is. */
export const portableTool = memoized(({ key, listing }: ToolItem): PortableTool | undefined => {
  // The hosts replace punctuation by themselves.
  const name = key.length <= LONGEST_TOOL_NAME && /^[ -~]+$/.test(key) ? key : uniqueName(key);
  const { schema, restore } = portableSchema(listing.inputSchema);
  if (name === key && schema === listing.inputSchema) return undefined;
  return {
    listing: { ...listing, name, inputSchema: schema },
    forward: {
      method: "tools/call",
      paramsOf: (sent) => ({ ...sent, name: key, arguments: restore(objectParam(sent.arguments, "arguments")) }),
      answerOf: (outcome) => outcome,
    },
  };
});
