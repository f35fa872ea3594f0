// One run of a handler. A question that has no answer yet ends the round; the next one starts from the top.

import type { InputRequest } from "../../protocol/types.js";
import { isPromise, type MaybePromise } from "../../support/maybe-promise.js";
import { finishesWithin, sleep } from "../../support/timers.js";

/** What earlier rounds have learnt. Remembered values are kept as JSON, so that no round can change another's. */
export interface Journal {
  answers: Map<string, unknown>;
  memos: Map<string, string>;
  effects: Map<string, string>;
}

export function emptyJournal(): Journal {
  return { answers: new Map(), memos: new Map(), effects: new Map() };
}

/** What `next()` rejects with when the round ends, so that middleware can clean up. Catching it changes nothing. */
class InputRequired extends Error {
  override readonly name = "InputRequired";
}

const LONGEST_WAIT_FOR_WORK_MS = 60_000;

interface PendingCommit {
  readonly act: () => unknown;
  /** Which composed handler wants it. */
  readonly composition: readonly object[];
  isDropped?: boolean;
}

interface Activity {
  readonly journal: Journal;
  readonly questions: Map<string, InputRequest>;
  /** Every question of this round, answered or not. */
  readonly asked: Map<string, string>;
  readonly commits: PendingCommit[];
  readonly work: Map<string, Promise<string>>;
}

/** Runs an effect, or throws if it may have run before. */
type EffectGuard = <T>(key: string, act: () => MaybePromise<T>) => Promise<T>;

export class Round {
  /** Set when the round has stopped for its questions. */
  isSuspended = false;
  /** Runs when the handler first asks, remembers or commits. */
  onFirstUse: (() => void) | undefined;
  readonly #guard: EffectGuard | undefined;
  #activity: Activity | undefined;
  #interrupts: ((reason: Error) => void)[] | undefined;

  /** A round that the client can send again needs a `guard`. */
  constructor(journal?: Journal, guard?: EffectGuard) {
    this.#guard = guard;
    if (journal) this.#begin(journal);
  }

  /** False for the usual handler, which asks nothing and so needs none of this. */
  get isUsed(): boolean {
    return this.#activity !== undefined;
  }

  get commits(): readonly PendingCommit[] {
    return this.#activity?.commits ?? [];
  }

  get activity(): Activity {
    return this.#activity ?? this.#begin(emptyJournal());
  }

  /** For a handler that has returned. Says whether it did without the round, which a stray later use cannot change. */
  endIfUnused(): boolean {
    this.onFirstUse = undefined;
    return !this.isUsed;
  }

  /** The round that follows once the questions have their answers, in the same order. */
  next(answers: readonly unknown[]): Round {
    const { journal, questions } = this.activity;
    for (const [index, key] of [...questions.keys()].entries()) journal.answers.set(key, answers[index]);
    return new Round(journal, this.#guard);
  }

  /** Gives the answer if it is known. Otherwise the promise never settles, so no `catch` can swallow the question. */
  ask(key: string, request: InputRequest): Promise<unknown> {
    const { journal, questions, asked } = this.activity;
    if (this.isSuspended) return forever();
    const text = JSON.stringify(request);
    // The user's "yes" to one question must not count for another.
    if ((asked.get(key) ?? text) !== text)
      throw new Error(`The key '${key}' names two different questions in one call`);
    asked.set(key, text);
    if (journal.answers.has(key)) return Promise.resolve(journal.answers.get(key));
    if (questions.size === 0) void this.#suspend();
    questions.set(key, request);
    return forever();
  }

  async remember<T>(kind: "memos" | "effects", key: string, compute: () => MaybePromise<T>): Promise<T> {
    if (this.isSuspended) return forever();
    const { journal, work } = this.activity;
    const workKey = `${kind}:${key}`;
    const record = async (): Promise<string> => {
      const value = await (kind === "effects" && this.#guard ? this.#guard(key, compute) : compute());
      // An effect has happened, even if its value turns out not to fit in JSON.
      if (kind === "effects") journal.effects.set(key, "{}");
      const json = JSON.stringify({ value });
      journal[kind].set(key, json);
      return json;
    };
    if (!journal[kind].has(key) && !work.has(workKey)) {
      work.set(
        workKey,
        record().finally(() => work.delete(workKey)),
      );
    }
    return JSON.parse(journal[kind].get(key) ?? ((await work.get(workKey)) as string)).value;
  }

  /**
   * Runs a handler whose failure its caller may survive. What it meant to commit then goes with it. `step` is its place
   * in a composition, if it has one.
   */
  attempt<T>(run: () => MaybePromise<T>, step?: object): MaybePromise<T> {
    const earlier = this.commits.length;
    const fail = (error: unknown): never => {
      for (const commit of this.commits.slice(earlier)) {
        if (!step || commit.composition.includes(step)) commit.isDropped = true;
      }
      throw error;
    };
    try {
      const outcome = run();
      return isPromise(outcome) ? outcome.then(undefined, fail) : outcome;
    } catch (error) {
      return fail(error);
    }
  }

  /** Runs what `onCommit` was given. Each is an effect, so if a later one fails, the earlier ones do not repeat. */
  async commit(): Promise<void> {
    for (const [index, { act }] of this.commits.filter(({ isDropped }) => !isDropped).entries()) {
      await this.remember("effects", `\0commit ${index}`, async () => void (await act()));
    }
  }

  /** `reject` gets `InputRequired` if the round ends for a question. */
  onInterrupt(reject: (reason: Error) => void): void {
    this.#interrupts ??= [];
    this.#interrupts.push(reject);
  }

  #begin(journal: Journal): Activity {
    this.#activity = { journal, questions: new Map(), asked: new Map(), commits: [], work: new Map() };
    this.onFirstUse?.();
    return this.#activity;
  }

  /** Waits for questions that are asked together with the first, and for values that are still being remembered. */
  async #suspend(): Promise<void> {
    const { work } = this.activity;
    let settled = true;
    await sleep(0);
    while (settled && work.size > 0) {
      settled = await finishesWithin(LONGEST_WAIT_FOR_WORK_MS, Promise.allSettled(work.values()));
      await sleep(0);
    }
    this.isSuspended = settled;
    const reason = settled
      ? new InputRequired("The call is waiting for the client's answer")
      : new Error(`${[...work.keys()].join(", ")} did not finish. Ask before memo() or once(), not inside`);
    for (const interrupt of this.#interrupts?.toReversed() ?? []) interrupt(reason);
  }
}

/** A new promise each time, so that the abandoned handler can be collected. */
function forever(): Promise<never> {
  return new Promise(() => {});
}
