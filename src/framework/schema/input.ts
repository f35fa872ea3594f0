import type { JsonObject } from "../protocol/types.js";
import { isPromise, type MaybePromise } from "../support/maybe-promise.js";
import { type ArgumentSpec, argumentListChecker } from "./argument-list.js";
import { type Checker, schemaChecker, type Verdict } from "./checker.js";
import { UNDECODABLE } from "./decode.js";
import { type Fault, Faults, faultOf, unmetFault } from "./faults.js";
import { Field } from "./field.js";
import { type JsonSchema, objectOf } from "./json-schema.js";
import { OWN_KEYWORDS } from "./keywords.js";
import { countValues, tooManyValues } from "./size.js";

const MANY_VALUES = 1000;

interface InputSource {
  schema?: object;
  args?: readonly ArgumentSpec[];
}

/** The arguments of a prompt, tool, template or form. Built once, at registration. */
export class Input {
  readonly fields: readonly Field[];
  readonly #checker: Checker;

  constructor({ schema, args }: InputSource) {
    if (schema && args) throw new TypeError("give either schema or args, not both");
    this.#checker = schema ? schemaChecker(schema) : argumentListChecker(args ?? []);
    const { jsonSchema } = this.#checker;
    const root = objectOf(jsonSchema);
    if (!root) throw new TypeError("the schema must describe an object, as z.object({ … }) does");

    const names = args?.map(({ name }) => name) ?? Object.keys(root.properties ?? {});
    if (names.includes("__proto__")) throw new TypeError("an argument cannot be named __proto__");
    this.fields = names.map((name, index) => new Field(name, root, args?.[index]?.complete));
  }

  /** The JSON Schema to publish. */
  get jsonSchema(): JsonSchema {
    return publishable(this.#checker.jsonSchema);
  }

  /** Checks JSON values as they are. */
  check(sent: JsonObject): MaybePromise<JsonObject | Faults> {
    return conclude(this.#judge(sent), sent);
  }

  /** Decodes strings by their declared types, drops undeclared names, then checks. */
  decode(sent: JsonObject): MaybePromise<JsonObject | Faults> {
    const values: JsonObject = {};
    let faults: Fault[] | undefined;
    for (const field of this.fields) {
      const { name, required } = field;
      const given = Object.hasOwn(sent, name) ? sent[name] : undefined;
      const absent = given === undefined || (!required && (given === "" || given === null));
      const value = absent ? undefined : field.decode(given);
      if (value === UNDECODABLE || (absent && required)) {
        faults ??= [];
        faults.push(unmetFault(absent ? "missing" : "invalid", name, field.expected));
      } else if (!absent || name in values) {
        // An absent `constructor` or `toString` must hide the inherited one.
        values[name] = value;
      }
    }
    return conclude(this.#judge(values), values, faults);
  }

  #judge(values: JsonObject): MaybePromise<Verdict> {
    const { mostValues } = this.#checker;
    const count = countValues(values, mostValues);
    return count > mostValues ? tooManyValues(mostValues) : this.#checker.check(values, count > MANY_VALUES);
  }
}

/** Joins the decoder's faults with those that the schema found in the other arguments. */
function conclude(
  verdict: MaybePromise<Verdict>,
  checked: JsonObject,
  known?: Fault[],
): MaybePromise<JsonObject | Faults> {
  if (isPromise(verdict)) return verdict.then((settled) => conclude(settled, checked, known));
  if (!verdict.issues) return known ? new Faults(known) : (verdict.value as JsonObject);
  const isNew = ({ argument }: Fault): boolean =>
    !known?.some((fault) => (argument ?? fault.argument) === fault.argument);
  return new Faults([
    ...(known ?? []),
    ...Array.from(verdict.issues, (issue) => faultOf(issue, checked)).filter(isNew),
  ]);
}

/** A copy without Cuecard's own keywords, and with the `type` that MCP asks of a root. */
export function publishable(schema: JsonSchema): JsonSchema {
  const text = JSON.stringify(schema, (key, value) => (OWN_KEYWORDS.includes(key) ? undefined : value));
  return { type: "object", ...JSON.parse(text) };
}
