// Where the refs of one remote point. A remote that fails changes nothing: each ref stays where it was last seen.

import { messageOf } from "../../framework/support/errors.js";
import type { Logger } from "../../framework/support/logger.js";
import { ensured } from "../../framework/support/maps.js";
import { finishesWithin } from "../../framework/support/timers.js";
import { type Mirror, MissingRef } from "../trees/git/mirror.js";

/** How long a server that starts waits for a slow remote, if this machine has a copy. */
const PATIENCE_MS = 3000;
const FETCHES_AT_ONCE = 4;

export class Tips {
  /** Why each ref's latest fetch failed. */
  readonly failures = new Map<string, string>();
  /** Set from a start that did not wait for the remote, until the next refresh. */
  mayBeBehind = false;
  readonly #mirror: Mirror;
  readonly #logger: Logger;
  readonly #canCatchUp: boolean;
  /** A ref that is followed but names no commit has `undefined`. */
  readonly #commits = new Map<string, string | undefined>();
  readonly #fetches = new Map<string, Promise<void>>();

  /** `canCatchUp` says that the refs will be refreshed, so that a copy will do to begin with. */
  constructor(
    mirror: Mirror,
    readonly stableRef: string,
    logger: Logger,
    canCatchUp: boolean,
  ) {
    this.#canCatchUp = canCatchUp;
    this.#mirror = mirror;
    this.#logger = logger;
  }

  /** Whether the remote has had the last word on the stable ref. */
  get areCurrent(): boolean {
    return !this.failures.has(this.stableRef) && !this.#fetches.has(this.stableRef);
  }

  /** Equal on replicas that have seen the same. */
  get key(): string {
    return JSON.stringify([...this.#commits].sort());
  }

  /** Follows a ref from now on. Only the first call for it asks the remote. */
  async follow(ref: string): Promise<string | undefined> {
    if (this.#commits.has(ref)) return this.#commits.get(ref);
    const copy = await this.#mirror.lastFetched(ref);
    this.#commits.set(ref, copy);
    if (ref === this.stableRef && copy && this.#canCatchUp) {
      this.mayBeBehind = !(await finishesWithin(PATIENCE_MS, this.#fetch(ref)));
    } else if (this.areCurrent) await this.#fetch(ref);
    return this.#commits.get(ref);
  }

  async refresh(): Promise<void> {
    this.mayBeBehind = false;
    const refs = [...this.#commits.keys()];
    while (refs.length > 0) await Promise.all(refs.splice(0, FETCHES_AT_ONCE).map((ref) => this.#fetch(ref)));
  }

  async keepOnly(refs: ReadonlySet<string>): Promise<void> {
    for (const ref of [...this.#commits.keys()].filter((each) => !refs.has(each))) {
      this.#commits.delete(ref);
      this.failures.delete(ref);
      await this.#mirror.forget(ref);
    }
  }

  #fetch(ref: string): Promise<void> {
    return ensured(this.#fetches, ref, () => this.#ask(ref).finally(() => this.#fetches.delete(ref)));
  }

  async #ask(ref: string): Promise<void> {
    try {
      this.#commits.set(ref, await this.#mirror.fetch(ref));
      if (this.failures.delete(ref)) this.#logger.info({ ref }, "The ref can be fetched again");
    } catch (error) {
      if (error instanceof MissingRef && ref !== this.stableRef) return this.#drop(ref);
      const reason = messageOf(error);
      if (!this.failures.has(ref)) this.#logger.warn({ ref, reason }, "Could not fetch");
      this.failures.set(ref, reason);
    }
  }

  /** The copy goes too, or a start with no network would bring the channel back. */
  async #drop(ref: string): Promise<void> {
    this.failures.delete(ref);
    if (!this.#commits.get(ref)) return;
    this.#commits.set(ref, undefined);
    await this.#mirror.forget(ref);
  }
}
