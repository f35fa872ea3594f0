// What the command relies on in a server's results. Anything else in them passes as it is.

import { type Schema, Validator } from "@cfworker/json-schema";
import type { LooseObject } from "../protocol/types.js";

const text: Schema = { type: "string" };
const optionalText: Schema = { type: ["string", "null"] };
const listOf = (items: Schema): Schema => ({ type: "array", items });
const objectOf = (required: Record<string, Schema>, optional: Record<string, Schema> = {}): Schema => ({
  type: "object",
  required: Object.keys(required),
  properties: { ...required, ...optional },
});

const content: Schema = {
  anyOf: [
    objectOf({ type: { const: "text" }, text }),
    objectOf({ type: { enum: ["image", "audio"] }, data: text }),
    objectOf({ type: { const: "resource_link" }, uri: text }),
    objectOf({ type: { const: "resource" }, resource: { anyOf: [objectOf({ text }), objectOf({ blob: text })] } }),
  ],
};
const argumentList: Schema = { ...listOf(objectOf({ name: text })), type: ["array", "null"] };
const prompt = objectOf({ name: text }, { title: optionalText, description: optionalText, arguments: argumentList });

const RESULTS = new Map([
  ["prompts/list", objectOf({ prompts: listOf(prompt) })],
  ["prompts/get", objectOf({ messages: listOf(objectOf({ role: text, content })) })],
  ["completion/complete", objectOf({ completion: objectOf({ values: listOf(text) }) })],
]);

/** Where `result` is not what `method` gives, as a JSON pointer. */
export function faultIn(method: string, result: LooseObject): string | undefined {
  const schema = RESULTS.get(method);
  if (!schema || result.resultType === "input_required") return undefined;
  return new Validator(schema).validate(result).errors.at(-1)?.instanceLocation;
}
