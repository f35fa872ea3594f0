// Names for a command's positional arguments: from `arguments:`, else from the hint's slots.

import { isObject } from "../../../framework/protocol/guards.js";
import { ARGUMENT_NAME, type Argument, type DialectInput } from "../definition.js";
import { isScalar } from "../support.js";
import { argumentHint } from "./template.js";

const SLOT = /\[[^[\]]*\]+|<[^<>]*>|\S+/g;

/** `arguments:` as a string of names or a list. Many collections describe each as `{ name, description, required }`. */
export function declaredArguments({ header, body, warn }: DialectInput): Argument[] {
  if (header.get("arguments") === null && body.includes("{{")) {
    warn(
      "unread-liquid",
      header.lineOf("arguments"),
      "'arguments' is empty, so the body is not read as Liquid; indent its entries",
    );
  }
  if (isObject(header.get("args")) && body.includes("{{")) {
    warn("unread-liquid", header.lineOf("args"), "'args' is not read, so the body is not Liquid; write 'arguments'");
  }
  const value = header.get("arguments");
  if (value === undefined || value === null) return [];
  const items: unknown[] = typeof value === "string" ? value.split(/[\s,]+/).filter(Boolean) : [value].flat();
  const args = items.map((item): Argument => {
    if (!isObject(item)) return { name: isScalar(item) ? String(item).replace(/^\$/, "") : "" };
    const description = isScalar(item.description) ? String(item.description) : undefined;
    return { name: isScalar(item.name) ? String(item.name) : "", description, required: item.required === true };
  });
  const names = new Set(args.map(({ name }) => name));
  if (names.size === args.length && args.every(({ name }) => ARGUMENT_NAME.test(name))) return args;
  warn("flawed-key", header.lineOf("arguments"), "'arguments' is ignored: it must hold distinct names, or be a map");
  return [];
}

/** How many arguments the hint allows, if it is nothing but slots such as `[pr] <owner>`, and none is open-ended. */
export function countHintSlots(source: DialectInput): number | undefined {
  const slots = argumentHint(source)?.match(SLOT);
  return slots?.every((slot) => /^[[<]/.test(slot) && !/\.\.\.|…/.test(slot)) ? slots.length : undefined;
}

/** `declared`, made up to `count` arguments. */
export function positionalArguments(source: DialectInput, declared: Argument[], count: number): Argument[] {
  const slots: string[] = argumentHint(source)?.match(SLOT) ?? [];
  // What follows a bar is another way to call the command, and an option takes no position.
  const alternative = slots.indexOf("|");
  const positional = slots.slice(0, alternative === -1 ? undefined : alternative).filter((slot) => !/^\[?-/.test(slot));
  const args = declared.map(
    ({ name, required, description }, position): Argument => ({
      name,
      required,
      description: description ?? positional[position],
    }),
  );
  while (args.length < count) {
    const description = positional[args.length];
    const fromHint = description?.replace(/^[[<]|(?:\.\.\.|\?)?[\]>]$/g, "").replaceAll(" ", "-") ?? "";
    const isFree = (name: string): boolean => ARGUMENT_NAME.test(name) && !args.some((arg) => arg.name === name);
    let name = isFree(fromHint) ? fromHint : `arg${args.length + 1}`;
    while (!isFree(name)) name += "_";
    args.push({ name, description });
  }
  return args;
}
