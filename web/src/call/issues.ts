import { OwnMetaKey } from "../../../src/framework/protocol/versions.js";
import type { ArgumentIssue } from "../../../src/framework/schema/faults.js";
import type { CallResult, Reply } from "../mcp/types.js";

/** Why the server refused each argument, by its name. A tool says so in its result, so that a model can mend them. */
export function issuesByField(reply: Reply<CallResult> | undefined): Map<string, string> {
  const issues = reply?.error?.data?.issues ?? reply?.result?._meta?.[OwnMetaKey.issues];
  const byField = new Map<string, string>();
  // A handler's own error may use the key for something else.
  for (const { argument, path, message } of Array.isArray(issues) ? (issues.map(Object) as ArgumentIssue[]) : []) {
    if (argument === undefined || byField.has(argument)) continue;
    byField.set(argument, path?.length > 1 ? `${path.join(".")}: ${message}` : String(message));
  }
  return byField;
}
