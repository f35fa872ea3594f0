import { Context, type Liquid, type RangeToken, type Template, TypeGuards, toValueSync } from "liquidjs";
import { MCPError } from "../../../framework/protocol/errors.js";
import type { JsonObject, PromptMessage } from "../../../framework/protocol/types.js";
import { messageOf } from "../../../framework/support/errors.js";
import { rangesIn } from "./expressions.js";
import { Transcript } from "./transcript.js";

const RENDER_MS = 1000;
/** In characters and list items that a render may make: a fixed amount, and more for large arguments. */
const BASE_MEMORY = 2 ** 21;
const MEMORY_PER_INPUT = 16;

/** `linked` has each tag and output of the prompt and its partials. */
export function createRenderer(
  engine: Liquid,
  templates: Template[],
  linked: Template[],
  names: string[],
): (values: JsonObject) => PromptMessage[] {
  // LiquidJS builds a range whole, from the one allowance. What large arguments add to that is for their text alone.
  const memoryPerInput = linked.flatMap(rangesIn).some(mayBeHuge) ? 0 : MEMORY_PER_INPUT;
  return (values) => renderMessages(engine, templates, createContext(engine, names, values, memoryPerInput));
}

function mayBeHuge({ lhs, rhs }: RangeToken): boolean {
  return !TypeGuards.isNumberToken(lhs) || !TypeGuards.isNumberToken(rhs) || rhs.content - lhs.content > BASE_MEMORY;
}

function renderMessages(engine: Liquid, templates: Template[], context: Context): PromptMessage[] {
  const transcript = new Transcript();
  try {
    toValueSync(engine.renderer.renderTemplates(templates, context, transcript));
  } catch (error) {
    // LiquidJS gives these errors no class or code of their own.
    const limit = /^(memory alloc|output|template render) limit exceeded/.exec(messageOf(error))?.[1];
    if (!limit) throw error;
    throw new MCPError(
      `With these arguments the prompt passes its limit on ${limit === "template render" ? "time" : "size"}`,
    );
  }
  return transcript.finish();
}

/** Arguments are globals, so partials see them too. Every declared name is set, or `size` would count the others. */
function createContext(liquid: Liquid, names: string[], values: JsonObject, memoryPerInput: number): Context {
  const globals: JsonObject = {};
  let inputSize = 0;
  for (const name of names) {
    const value = Object.hasOwn(values, name) ? values[name] : undefined;
    globals[name] = value;
    inputSize += typeof value === "object" ? JSON.stringify(value).length : String(value).length;
  }
  const limits = { memoryLimit: BASE_MEMORY + memoryPerInput * inputSize, renderLimit: RENDER_MS };
  return new Context(globals, liquid.options, { sync: true, globals, ...limits }, { liquid });
}
