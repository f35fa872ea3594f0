// For a modern client each round is a request of its own, and the journal travels with the client, sealed.

import type { Rule, RuleCheck } from "../../access/rule.js";
import type { Result } from "../../protocol/encode.js";
import { ErrorCode, MCPError } from "../../protocol/errors.js";
import { isObject, objectParam, stringParam } from "../../protocol/guards.js";
import type { JsonObject } from "../../protocol/types.js";
import type { Call, Outcome } from "../call.js";
import { FlowRecord, type FlowStorage } from "./flow-record.js";
import { emptyJournal, type Journal, Round } from "./round.js";

/** `requestState`, opened. */
interface State {
  /** The same in every round of one call. */
  flow: string;
  expiresAt: number;
  /** What the remembered values may have been made from. */
  rules: Rule[] | undefined;
  asked: string[];
  answers: [string, unknown][];
  memos: [string, string][];
  effects: [string, string][];
}

/** Runs the handler. If it stops to ask, the result is what `onQuestions` gives. */
type RunResumedRound = (round: Round, onQuestions: () => Promise<Result>) => Promise<Result>;

const INPUT_REQUIRED = "input_required";

export function asksForInput(outcome: Outcome): boolean {
  return (outcome as JsonObject).resultType === INPUT_REQUIRED;
}

export class Resumption {
  readonly #storage: FlowStorage;
  readonly #allows: RuleCheck;

  constructor(storage: FlowStorage, allows: RuleCheck) {
    this.#storage = storage;
    this.#allows = allows;
  }

  /** The result that carries a round's questions. */
  async suspend(call: Call, round: Round, flow: string = crypto.randomUUID()): Promise<Result> {
    const { journal, questions } = round.activity;
    const state: State = {
      flow,
      expiresAt: Date.now() + this.#storage.askMs,
      rules: call.rulesPassed,
      asked: [...questions.keys()],
      answers: [...journal.answers],
      memos: [...journal.memos],
      effects: [...journal.effects],
    };
    const requestState = await this.#storage.seal.close(state, bindingOf(call));
    return { resultType: INPUT_REQUIRED, inputRequests: Object.fromEntries(questions), requestState };
  }

  /** Goes on with a call whose request has answers. */
  async resume(call: Call, runRound: RunResumedRound): Promise<Result> {
    const { inputResponses, requestState } = call.params;
    const responses = Object.entries(objectParam(inputResponses, "inputResponses"));
    if (requestState === undefined) {
      const round = new Round({ ...emptyJournal(), answers: new Map(responses) });
      return runRound(round, () => this.suspend(call, round));
    }

    const state = await this.#open(call, stringParam(requestState, "requestState"));
    const journal: Journal = {
      answers: new Map([...state.answers, ...responses.filter(([key]) => state.asked.includes(key))]),
      memos: new Map(state.memos),
      effects: new Map(state.effects),
    };
    const record = new FlowRecord(this.#storage, state.flow, call.caller?.id);
    const unlock = await record.lock(call.signal);
    try {
      return await this.#runUnlessDone(call, record, journal, runRound);
    } finally {
      await unlock();
    }
  }

  async #open(call: Call, sealed: string): Promise<State> {
    const state = await this.#storage.seal.open<State>(sealed, bindingOf(call));
    if (!state) throw new MCPError("The requestState was altered, or belongs to another caller, request or server.");
    if (state.expiresAt <= Date.now()) {
      throw new MCPError(ErrorCode.Timeout, "The answer came too late (limits.askMs). Make the request again.");
    }
    requireRules(state.rules, call, this.#allows);
    return state;
  }

  /** A round that is sent again gets the stored result, or at least repeats no effect. */
  async #runUnlessDone(call: Call, record: FlowRecord, journal: Journal, runRound: RunResumedRound): Promise<Result> {
    const [final, effects] = await Promise.all([record.read("result"), record.read("effects")]);
    for (const stored of [final, effects]) requireRules(stored?.rules, call, this.#allows);
    call.isRepeat = final !== undefined;
    if (final) return final.value;
    for (const [name, value] of effects?.value ?? []) journal.effects.set(name, value);

    const round = new Round(journal, (key, act) => record.runOnce(key, act));
    let result: Result;
    try {
      result = await runRound(round, () => this.suspend(call, round, record.flow));
    } finally {
      if (journal.effects.size > 0) await record.write("effects", [...journal.effects], call.rulesPassed);
    }
    if (!asksForInput(result)) await record.write("result", result, call.rulesPassed);
    return result;
  }
}

/** What an earlier round made goes only to a caller who still passes every rule that it passed. */
export function requireRules(rules: readonly Rule[] | undefined, call: Call, allows: RuleCheck): void {
  for (const rule of rules ?? []) {
    if (!allows(rule, call.caller)) throw new MCPError("Your access has changed since this call began. Make it again.");
    call.notePassed(rule);
  }
}

/** Who asks for what. A client may write the arguments in another order on a retry. */
function bindingOf(call: Call): string {
  const { name, uri, arguments: args } = call.sentParams();
  return JSON.stringify([call.caller?.id, call.method, !call.forward, name, uri, args ?? {}], (_, value) =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
}
