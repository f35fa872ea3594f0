import type { PromptItem } from "../../definitions/prompt.js";
import type { Registry } from "../../sources/registry.js";
import type { Prompt } from "./prompt.js";

type PromptBuilder = Pick<Prompt, "build" | "mismatch" | "watch">;

/** Serves each change to the builders that a server has been given. */
export class BuiltPrompts {
  readonly #registry: Registry;
  /** Prompts whose handler takes more than it is given. In the middle of a chain of `with…` calls that is usual. */
  readonly #mismatches = new Map<PromptItem, string>();
  #report: ((mismatch: string) => void) | undefined;

  constructor(registry: Registry) {
    this.#registry = registry;
  }

  /** Why one of them cannot be served as it stands. */
  get mismatch(): string | undefined {
    const { mismatched } = this;
    return mismatched && this.#mismatches.get(mismatched);
  }

  /** The one that `mismatch` speaks of. */
  get mismatched(): PromptItem | undefined {
    return [...this.#mismatches.keys()].find((item) => this.#isRegistered(item));
  }

  add(prompt: PromptBuilder): void {
    if (prompt.mismatch) throw new TypeError(prompt.mismatch);
    let item = prompt.build();
    this.#registry.add("prompt", item);
    prompt.watch(() => {
      this.#mismatches.delete(item);
      if (!this.#isRegistered(item)) return;
      // Removed first: if a step throws before `withRoles` is reached, the prompt must not stay open to all.
      this.#registry.remove("prompt", item.key);
      item = { ...prompt.build(), origin: item.origin };
      this.#registry.add("prompt", item);
      if (!prompt.mismatch) return;
      this.#mismatches.set(item, prompt.mismatch);
      // By then the chain has ended, and no request has come in between.
      queueMicrotask(() => this.#dropMismatches());
    });
  }

  /** From now on, a prompt that cannot be served is removed and reported. */
  beginServing(report: (mismatch: string) => void): void {
    this.#report = report;
    this.#dropMismatches();
  }

  #dropMismatches(): void {
    if (!this.#report) return;
    for (const [item, mismatch] of this.#mismatches) {
      if (this.#isRegistered(item) && this.#registry.remove("prompt", item.key)) this.#report(mismatch);
    }
    this.#mismatches.clear();
  }

  #isRegistered(item: PromptItem): boolean {
    return this.#registry.everything().find("prompt", item.key)?.item === item;
  }
}
