// Runs a handler that may ask. It is written once; only the way that its questions travel differs between the eras.

import type { Result } from "../../protocol/encode.js";
import { MCPError } from "../../protocol/errors.js";
import type { InputRequest, JsonObject } from "../../protocol/types.js";
import { isPromise, type MaybePromise } from "../../support/maybe-promise.js";
import type { Call } from "../call.js";
import type { Resumption } from "./resumption.js";
import { Round } from "./round.js";

/** Runs the method and its middleware from the top. */
type RunRound = (round: Round, isFirst: boolean) => MaybePromise<Result>;

/** Puts questions to a task's client or a handshake client, and gives its answers in the same order. */
type AskClient = (call: Call, questions: ReadonlyMap<string, InputRequest>) => Promise<unknown[]>;

/** Ends a handler whose keys change from round to round. */
const MOST_ROUNDS = 100;

export class Asking {
  readonly #resumption: Resumption;
  readonly #askClient: AskClient;

  constructor(resumption: Resumption, askClient: AskClient) {
    this.#resumption = resumption;
    this.#askClient = askClient;
  }

  /** Ends in `finish` or `fail`, or throws. A handler that never uses its round is only awaited. */
  run(call: Call, runRound: RunRound, finish: (result: Result) => void, fail: (error: unknown) => void): void {
    const { client, params } = call;
    if (client.isModern && (params.requestState !== undefined || params.inputResponses !== undefined)) {
      this.#resume(call, runRound).then(finish, fail);
      return;
    }
    const round = new Round();
    const outcome = runRound(round, true);
    const follow = (): void => void this.#follow(call, round, outcome, runRound).then(finish, fail);
    if (round.isUsed) follow();
    else if (!isPromise(outcome)) finish(outcome);
    else {
      round.onFirstUse = follow;
      outcome.then(
        (result) => round.endIfUnused() && finish(result),
        (error) => round.endIfUnused() && fail(error),
      );
    }
  }

  #follow(call: Call, round: Round, outcome: MaybePromise<Result>, runRound: RunRound): Promise<Result> {
    return settle(call, round, outcome, () =>
      call.client.isModern && !call.task
        ? this.#resumption.suspend(call, round)
        : this.#askAndRunAgain(call, round, runRound, 1),
    );
  }

  #resume(call: Call, runRound: RunRound): Promise<Result> {
    return this.#resumption.resume(call, (round, suspend) =>
      settle(call, round, runRound(round, false), () =>
        call.task ? this.#askAndRunAgain(call, round, runRound, 1) : suspend(),
      ),
    );
  }

  /** For a task or a handshake client the server waits for the answers itself, and keeps the journal while the call lasts. */
  async #askAndRunAgain(call: Call, asked: Round, runRound: RunRound, count: number): Promise<Result> {
    if (count >= MOST_ROUNDS) throw new MCPError(`The call still had questions after ${MOST_ROUNDS} rounds.`);
    const round = asked.next(await this.#askClient(call, asked.activity.questions));
    return settle(call, round, runRound(round, false), () => this.#askAndRunAgain(call, round, runRound, count + 1));
  }
}

/** Awaits a round that has begun. Gives its result after committing or, if it stops to ask, what `onQuestions` gives. */
function settle(
  call: Call,
  round: Round,
  outcome: MaybePromise<Result>,
  onQuestions: () => Promise<Result>,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    round.onInterrupt((reason) => (round.isSuspended ? resolve(onQuestions()) : reject(reason)));
    Promise.resolve(outcome).then(
      (result) => round.isSuspended || resolve(round.isUsed ? commit(call, round, result) : result),
      (error) => round.isSuspended || reject(error),
    );
  });
}

async function commit(call: Call, round: Round, result: Result): Promise<Result> {
  if ((result as JsonObject).isError) return result;
  call.signal.throwIfAborted();
  await round.commit();
  return result;
}
