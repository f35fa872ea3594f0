import { type Context, Liquid, type LiquidOptions, type Template, toValue } from "liquidjs";
import { codeBlock } from "../../../framework/content/messages.js";
import { isObject } from "../../../framework/protocol/guards.js";
import { lazy } from "../support.js";
import { AttachTag, PartialTag, RefusedTag, RoleTag } from "./tags.js";
import { Inserted } from "./transcript.js";

const machineLocale = lazy(() => Intl.DateTimeFormat().resolvedOptions().locale);

/** For prompts that render no partial. */
export const sharedEngine = createEngine({});

/**
 * An engine whose only files are `partials`, by name, so it has no way to the disk. They may be added later. Each is
 * parsed once, so what the linker does to its tags holds for every render.
 */
export function createEngine(partials: Record<string, string>): Liquid {
  const parsed = new Map<string, Template[] | Promise<Template[]>>();
  const cache: LiquidOptions["cache"] = {
    read: (key) => parsed.get(key),
    write: (key, templates) => void parsed.set(key, templates),
    remove: (key) => void parsed.delete(key),
  };
  const engine = new Liquid({
    templates: partials,
    cache,
    relativeReference: false,
    strictFilters: true,
    ownPropertyOnly: true,
    outputEscape,
    locale: "und",
  });
  // LiquidJS would look up the machine's locale at once, which takes longer than loading it. Only dates need it.
  Object.defineProperty(engine.options, "locale", { get: machineLocale });
  engine.registerTag("role", RoleTag);
  engine.registerTag("attach", AttachTag);
  engine.registerTag("render", PartialTag);
  for (const name of ["include", "layout", "block"]) engine.registerTag(name, RefusedTag);
  engine.registerFilter("code_block", (value: unknown, language: unknown) =>
    codeBlock(printValue(value), printValue(language)),
  );
  // Nothing is escaped here, and the built-in `raw` would let its text go uncounted.
  engine.registerFilter("raw", (value: unknown) => value);
  // `where_exp` and its kin evaluate a string, which could come from an argument.
  for (const name of Object.keys(engine.filters)) if (name.endsWith("_exp")) engine.unregisterFilter(name);
  return engine;
}

/** LiquidJS calls this as it does a filter, and gives the result to the emitter. */
function outputEscape(this: { context: Context }, value: unknown): string {
  const text = printValue(value);
  this.context.memoryLimit.use(text.length);
  return new Inserted(text) as unknown as string;
}

/** Liquid would run a list's items together, and print a map as "[object Object]". */
function printValue(output: unknown): string {
  const value = toValue(output);
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return value.map(printValue).join(", ");
  return isObject(value) ? JSON.stringify(value) : String(value ?? "");
}
