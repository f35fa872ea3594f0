import type { JsonObject } from "../../framework/protocol/types.js";

/** Whether a subagent's header, in any host's words, keeps the model from starting it. */
export function isSubagentForPeople(settings: JsonObject = {}): boolean {
  return settings["disable-model-invocation"] === true || settings.infer === false || settings.mode === "primary";
}
