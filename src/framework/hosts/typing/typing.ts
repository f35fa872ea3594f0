import type { ArgumentListing, JsonObject } from "../../protocol/types.js";
import type { Field } from "../../schema/field.js";

/** How a host hands over the line that a person types after a command, and how arguments are made of it. */
export interface Typing {
  /** The arguments to list, so that the host sends all of the line. Called once for each prompt and list. */
  list(listed: readonly ArgumentListing[], fields: readonly Field[]): ArgumentListing[];
  /** Called on each get. It returns what it does not recognize unchanged. */
  read(sent: JsonObject, fields: readonly Field[]): TypedArguments;
}

interface TypedArguments {
  args: JsonObject;
  /** What the model must be told, after the prompt, to have all that was typed. */
  note?: string;
}

/** `name`, changed if need be so that it is no argument's. */
export function unusedName(name: string, fields: readonly Field[]): string {
  return fields.some((field) => field.name === name) ? unusedName(`_${name}`, fields) : name;
}
