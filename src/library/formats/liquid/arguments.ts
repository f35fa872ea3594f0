import { isObject } from "../../../framework/protocol/guards.js";
import type { JsonObject } from "../../../framework/protocol/types.js";
import { argumentListChecker } from "../../../framework/schema/argument-list.js";
import { messageOf } from "../../../framework/support/errors.js";
import { closestName } from "../../../framework/support/text.js";
import { ARGUMENT_NAME, type Argument, type DialectInput } from "../definition.js";
import { FileError } from "../report.js";
import { isScalar } from "../support.js";

const SETTINGS = ["type", "enum", "title", "description", "required", "default", "complete"];
/** Liquid reads these as values, so a template could never reach an argument of that name. */
const RESERVED = new Set(["true", "false", "nil", "null", "empty", "blank", "__proto__"]);

/** The map under `arguments`, as the `args` of a definition. */
export function readArgumentMap({ header }: DialectInput): Argument[] {
  return Object.entries(header.get("arguments") as JsonObject).map(([name, declaration]) => {
    const line = (): number => header.lineOf("arguments", name);
    const arg = readArgument(
      name,
      declaration,
      (complaint) => new FileError("bad-argument", `the argument '${name}' ${complaint}`, line()),
    );
    try {
      argumentListChecker([arg]);
    } catch (error) {
      throw new FileError("bad-argument", messageOf(error), line());
    }
    return arg;
  });
}

function readArgument(name: string, declaration: unknown, fault: (complaint: string) => FileError): Argument {
  if (!ARGUMENT_NAME.test(name) || RESERVED.has(name)) throw fault("needs a name that Liquid can use as a variable");
  const written = typeof declaration === "string" ? { description: declaration } : (declaration ?? {});
  if (!isObject(written)) throw fault("must be a description, or a map such as { required: true }");

  const settings: JsonObject = {};
  for (const [spelling, value] of Object.entries(written)) {
    const key = spelling.toLowerCase();
    if (!SETTINGS.includes(key)) throw fault(`has no setting '${spelling}'; ${adviceOn(key, value)}`);
    if (value !== null) settings[key] = value;
  }

  const listUnder = (key: string): (string | number | boolean)[] | undefined => {
    const list = settings[key];
    if (list === undefined || (Array.isArray(list) && list.length > 0 && list.every(isScalar))) return list;
    throw fault(`needs a list of values under '${key}'`);
  };
  const { title, description, required, type } = settings;
  if (required !== undefined && typeof required !== "boolean") throw fault("needs true or false under 'required'");
  if (![title ?? "", description ?? ""].every(isScalar)) throw fault("needs text as its title and description");

  // YAML reads `3` and `1.5` as numbers. Where the argument is text, they are text.
  const choices = listUnder("enum");
  const isListOfChoices = type === "array" && choices !== undefined;
  const hasTextChoices = choices?.some((item) => typeof item === "string") ?? true;
  const isText = type === "string" || ((type === undefined || isListOfChoices) && hasTextChoices);
  const isNumeric = type === "number" || type === "integer";
  const typed = <Value>(value: Value): Value | string | number => {
    // The header keeps `0.50` as it is spelt.
    if (isNumeric && typeof value === "string" && /^[\d.]+$/.test(value)) return Number(value);
    return isText && isScalar(value) ? String(value) : value;
  };
  if (type === undefined && !choices && typeof settings.default !== "string")
    settings.type = typeOfDefault(settings.default);
  const preset = settings.default;
  const typedPreset = isListOfChoices && Array.isArray(preset) ? preset.map(typed) : typed(preset);
  return {
    name,
    type: settings.type as Argument["type"],
    enum: choices?.map(typed),
    title: title?.toString(),
    description: description?.toString(),
    required,
    default: settings.type === type ? typedPreset : preset,
    complete: listUnder("complete")?.map(String),
  };
}

/** With no `type`, the default tells: as text, `false` would be true to an `{% if %}`. */
function typeOfDefault(value: unknown): string | undefined {
  if (value === undefined) return undefined;
  return Array.isArray(value) ? "array" : typeof value;
}

function adviceOn(key: string, value: unknown): string {
  const meant = closestName(key, SETTINGS);
  if (meant) return `did you mean '${meant}'?`;
  return value === null ? "inside { }, put quotes around text that holds a comma" : `use ${SETTINGS.join(", ")}`;
}
