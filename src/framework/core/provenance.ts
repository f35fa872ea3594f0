// Middleware can keep a result and give it to the next caller. So whatever `next()` gives says whom it was made for,
// in a member of its own, which survives a copy or a trip through JSON. The pipeline takes it out again.

import type { Rule, RuleCheck } from "../access/rule.js";
import type { JsonObject, LooseObject } from "../protocol/types.js";
import type { Call } from "./call.js";

const KEY = "cuecard/provenance";

interface Mark {
  /** The rules that its caller had to pass. */
  readonly rules?: readonly Rule[];
  /** Set if it holds only for this view. */
  readonly view?: string;
}

/** What a server knows of its callers. */
export interface Judge {
  readonly allows: RuleCheck;
  /** Equal for calls that get the same lists. */
  viewKeyOf(call: Call): string;
}

/** An error is marked by its identity, so that middleware catches the very error that was thrown. */
const errorMarks = new WeakMap<object, Mark>();

/** Marks what one call makes, and judges what its middleware gives back. */
export class Provenance {
  readonly #call: Call;
  readonly #judge: Judge;
  #ownError: unknown;

  constructor(call: Call, judge: Judge) {
    this.#call = call;
    this.#judge = judge;
  }

  /** The member to add to a result of this call. There is none if anybody may have the result. */
  stamp(): JsonObject | undefined {
    const mark = this.#mark();
    return mark && { [KEY]: mark };
  }

  markError(error: unknown): void {
    const mark = this.#mark();
    this.#ownError = error;
    if (mark && typeof error === "object" && error !== null) errorMarks.set(error, mark);
  }

  /** Whether the caller may have this result. If so, this call's answer now depends on all that the result did. */
  adopt(result: LooseObject): boolean {
    return this.#adopt(result[KEY]);
  }

  adoptError(error: unknown): boolean {
    return error === this.#ownError || this.#adopt(errorMarks.get(error as object));
  }

  #mark(): Mark | undefined {
    const { rulesPassed, dependsOnView } = this.#call;
    if (!rulesPassed && !dependsOnView) return undefined;
    return { rules: rulesPassed?.slice(), view: dependsOnView ? this.#judge.viewKeyOf(this.#call) : undefined };
  }

  #adopt({ rules = [], view }: Mark = {}): boolean {
    const call = this.#call;
    if (view !== undefined && view !== this.#judge.viewKeyOf(call)) return false;
    if (!rules.every((rule) => this.#judge.allows(rule, call.caller))) return false;
    for (const rule of rules) call.notePassed(rule);
    call.dependsOnView ||= view !== undefined;
    return true;
  }
}

/** For a result that has been adopted. */
export function isMadeForView(result: LooseObject): boolean {
  return result[KEY]?.view !== undefined;
}

export function withoutMark({ [KEY]: _mark, ...result }: JsonObject): JsonObject {
  return result;
}
