import type { Logger } from "../support/logger.js";
import type { RedisAddress } from "./redis-url.js";

const QUIET_MS = 60_000;

/** Tells of trouble with Redis once a minute at most, however many calls meet it, and never with the password. */
export class OutageLog {
  readonly #logger: Logger;
  readonly #address: RedisAddress;
  readonly #lastTold = new Map<string, number>();
  #owesGoodNews = false;
  #evictionPolicy: string | undefined;

  constructor(logger: Logger, address: RedisAddress) {
    this.#logger = logger;
    this.#address = address;
  }

  down(error: unknown): void {
    const told = this.#tell("Redis cannot be reached. Plain calls go on, and those that need it fail", error);
    this.#owesGoodNews ||= told;
  }

  refused(error: unknown): void {
    this.#tell("Redis refused a command", error);
  }

  evicts(policy: string): void {
    if (policy === this.#evictionPolicy) return;
    this.#evictionPolicy = policy;
    const risk = "When Redis is full it will evict data: figures can be lost, and an effect can run twice";
    this.#logger.warn({ redis: this.#address.place, policy }, `${risk}. Set its maxmemory-policy to noeviction`);
  }

  recovered(): void {
    if (this.#owesGoodNews) this.#logger.warn({ redis: this.#address.place }, "Redis is back");
    this.#owesGoodNews = false;
  }

  #tell(message: string, error: unknown): boolean {
    const now = Date.now();
    if (now - (this.#lastTold.get(message) ?? 0) < QUIET_MS) return false;
    this.#lastTold.set(message, now);
    this.#logger.error({ redis: this.#address.place, reason: this.#reasonOf(error) }, message);
    return true;
  }

  #reasonOf(error: unknown): string {
    // A host with several addresses fails with a code and no message.
    const { message, code } = error as NodeJS.ErrnoException;
    // A server that does not know a command quotes its arguments, and those of the first include the password.
    const reason = (message || code || "unknown").replace(/, with args beginning with.*/s, "");
    const { password } = this.#address;
    return password ? reason.replaceAll(password, "[password]") : reason;
  }
}
