import { Context, evalToken, type Liquid, type RangeToken, type Template, toValueSync } from "liquidjs";
import { MCPError } from "../../../framework/protocol/errors.js";
import type { JsonObject, PromptMessage } from "../../../framework/protocol/types.js";
import { messageOf } from "../../../framework/support/errors.js";
import { Transcript } from "./transcript.js";

const RENDER_MS = 1000;
/** In characters and list items that a render may make: a fixed amount, and more for large arguments. */
const BASE_MEMORY = 2 ** 21;
const MEMORY_PER_INPUT = 16;

export function renderMessages(
  engine: Liquid,
  templates: Template[],
  names: string[],
  values: JsonObject,
): PromptMessage[] {
  const transcript = new Transcript();
  try {
    toValueSync(engine.renderer.renderTemplates(templates, contextOf(engine, names, values), transcript));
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
function contextOf(liquid: Liquid, names: string[], values: JsonObject): Context {
  const globals: JsonObject = {};
  let inputSize = 0;
  for (const name of names) {
    const value = Object.hasOwn(values, name) ? values[name] : undefined;
    globals[name] = value;
    inputSize += typeof value === "object" ? JSON.stringify(value).length : String(value).length;
  }
  const limits = { memoryLimit: BASE_MEMORY + MEMORY_PER_INPUT * inputSize, renderLimit: RENDER_MS };
  return new Context(globals, liquid.options, { sync: true, globals, ...limits }, { liquid });
}

/** LiquidJS builds a range whole. What large arguments add to the memory limit is for their text, and not for that. */
export function limitRanges(template: Template, ranges: RangeToken[]): void {
  const render = template.render.bind(template);
  template.render = (context, emitter) => {
    for (const { lhs, rhs } of ranges) {
      const [low, high] = [lhs, rhs].map((bound) => Number(toValueSync(evalToken(bound, context, true))));
      if (Number(high) - Number(low) > BASE_MEMORY) throw new Error("memory alloc limit exceeded");
    }
    return render(context, emitter);
  };
}
