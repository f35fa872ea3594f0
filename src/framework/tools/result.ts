import { checkBlock, isResourceContents, MEDIA_TYPE, type TypedText } from "../content/blocks.js";
import { object, text } from "../content/helpers.js";
import { blocksOf, type Content } from "../content/messages.js";
import { isObject } from "../protocol/guards.js";
import type { CallToolResult, ContentBlock, JsonObject } from "../protocol/types.js";
import type { Checker } from "../schema/checker.js";
import { faultOf } from "../schema/faults.js";
import { andThen, type MaybePromise } from "../support/maybe-promise.js";

const RESULT_KEYS = ["content", "structuredContent", "isError", "_meta"];
const BLOCK_TYPES: readonly unknown[] = ["text", "image", "audio", "resource", "resource_link"];

/** Turns whatever a handler may return into a result, and holds it to the output schema. */
export function toToolResult(returned: unknown, output: Checker | undefined): MaybePromise<CallToolResult> {
  const result = classify(returned, output !== undefined);
  if (!output || result.isError) return result;

  return andThen(output.check(result.structuredContent ?? null), (verdict) => {
    if (verdict.issues) {
      const reasons = Array.from(verdict.issues, (issue) => {
        const { path, message } = faultOf(issue, result.structuredContent);
        return path.length > 0 ? `field '${path.join(".")}' is not valid (${message})` : message;
      });
      throw new TypeError(`The tool's result does not fit its outputSchema: ${reasons.join("; ")}`);
    }
    // The schema may have dropped fields, and they must not stay behind in the text copy.
    const copy = object(verdict.value as JsonObject).content;
    const isCopy = (block: ContentBlock): boolean => (block as TypedText)[MEDIA_TYPE] === "application/json";
    const first = result.content.findIndex(isCopy);
    const content = result.content.flatMap((block, index) => (index === first ? copy : isCopy(block) ? [] : block));
    return { ...result, structuredContent: verdict.value, content };
  });
}

function classify(returned: unknown, expectsData: boolean): CallToolResult {
  if (typeof returned === "string") return text(returned);
  if (returned === undefined) return { content: [] };
  if (isObject(returned) && returned.resultType === "input_required") {
    throw new TypeError("A tool cannot return an input_required result. Ask with ctx.elicit() or ctx.sample()");
  }
  if (isResult(returned, expectsData)) {
    const own = Object.fromEntries(Object.entries(returned).filter(([key]) => RESULT_KEYS.includes(key)));
    const result = (own.content ? own : { ...own, ...object(own.structuredContent as object) }) as CallToolResult;
    result.content.forEach(checkBlock);
    return result;
  }
  const pieces: unknown[] = Array.isArray(returned) ? returned : [returned];
  if (!expectsData && pieces.length > 0 && pieces.every(isContent)) return { content: pieces.flatMap(blocksOf) };
  return typeof returned === "object" && returned !== null ? object(returned) : text(String(returned));
}

/** Data may well have a key named `content`, so a result must say that it is one, or have no keys but a result's. */
function isResult(value: unknown, expectsData: boolean): value is CallToolResult {
  if (!isObject(value)) return false;
  const { resultType, content, structuredContent, isError } = value;
  const saysSo = resultType === "complete" || isError === true;
  if (!saysSo && !Object.keys(value).every((key) => RESULT_KEYS.includes(key))) return false;
  if (isObject(structuredContent)) return true;
  return Array.isArray(content) && content.every(isBlock) && (content.length > 0 || saysSo || !expectsData);
}

function isBlock(value: unknown): boolean {
  return isObject(value) && BLOCK_TYPES.includes(value.type);
}

function isContent(value: unknown): value is Content {
  if (typeof value === "string" || isBlock(value) || isResult(value, false)) return true;
  return (
    isObject(value) &&
    Array.isArray(value.contents) &&
    value.contents.length > 0 &&
    value.contents.every(isResourceContents)
  );
}
