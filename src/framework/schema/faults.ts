import type { StandardSchemaV1 } from "@standard-schema/spec";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import { shorten } from "../support/text.js";

/** One reason why arguments were refused. A refusal lists them in `error.data.issues`. */
export interface ArgumentIssue {
  readonly code: "missing" | "invalid";
  /** Absent when the arguments are wrong only together. */
  readonly argument?: string;
  /** The way to the value, from the argument's name on. */
  readonly path: readonly (string | number)[];
  /** For people, to be shown beside the argument. Its wording may change. */
  readonly message: string;
}

export interface Fault extends ArgumentIssue {
  /** The same as a clause, such as "argument 'n' must be an integer". */
  readonly clause: string;
}

const MOST_FAULTS_NAMED = 5;
const MOST_ISSUES = 100;

/** Why some input was refused. Returned rather than thrown, as callers differ in what they do about it. */
export class Faults {
  constructor(readonly list: readonly Fault[]) {}

  get issues(): ArgumentIssue[] {
    return this.list.slice(0, MOST_ISSUES).map(({ clause, ...issue }) => issue);
  }

  /** One sentence, such as "Prompt 'review': argument 'depth' must be an integer." */
  sentence(owner: string): string {
    const clauses = this.list.slice(0, MOST_FAULTS_NAMED).map(({ clause }) => clause);
    if (this.list.length > MOST_FAULTS_NAMED) clauses.push(`and ${this.list.length - MOST_FAULTS_NAMED} more`);
    return `${owner}: ${clauses.join("; ")}.`;
  }

  /** The refusal: the sentence for people, and `data.issues` for programs. */
  toError(owner: string): MCPError {
    return new MCPError(ErrorCode.InvalidParams, this.sentence(owner), { issues: this.issues });
  }
}

/** The fault of an argument that is absent, or whose text is not of its type. */
export function unmetFault(code: Fault["code"], argument: string, expected: string): Fault {
  const demand = `${code === "missing" ? "is required and " : ""}must be ${expected}`;
  const message = code === "missing" ? "Required" : `Must be ${expected}`;
  return { code, argument, path: [argument], message, clause: `argument '${argument}' ${demand}` };
}

/** The fault that a schema found in `checked`. */
export function faultOf(issue: StandardSchemaV1.Issue, checked: unknown): Fault {
  const path = keysOf(issue).map((key) => (typeof key === "number" ? key : shorten(String(key))));
  const message = shorten(issue.message).replace(/\.$/, "");
  if (path.length === 0) return { code: "invalid", path, message, clause: `the arguments are not valid (${message})` };

  const clause = `argument '${shorten(path.join("."))}' is not valid (${message})`;
  const code = valueAtFault(issue, checked) === undefined ? "missing" : "invalid";
  return { code, argument: String(path[0]), path, message, clause };
}

export function valueAtFault(issue: StandardSchemaV1.Issue, checked: unknown): unknown {
  return keysOf(issue).reduce((value, key) => (value as Record<PropertyKey, unknown> | null)?.[key], checked);
}

function keysOf({ path = [] }: StandardSchemaV1.Issue): PropertyKey[] {
  // ArkType's path is a subclass of Array that `map` cannot construct.
  return Array.from(path, (step) => (typeof step === "object" ? step.key : step));
}
