import type { MemoryBudget } from "../../core/limits/memory-budget.js";
import type { MessageStream } from "../../core/transport.js";
import { later, type Timer } from "../../support/timers.js";
import { OutputQueue, PIECE_BYTES, type Sink } from "../output-queue.js";

const LARGEST_BACKLOG = 32 * 2 ** 20;
/** Well within the time after which a quiet connection is closed: 60 seconds by most proxies, 10 by Bun. */
const KEEP_ALIVE_MS = "Bun" in globalThis ? 5000 : 15_000;

export const EVENT_STREAM_HEADERS = {
  "content-type": "text/event-stream",
  "cache-control": "no-cache, no-transform",
  "x-accel-buffering": "no",
};

/** Server-sent events. A client that stops reading is dropped. */
export class EventStream extends OutputQueue implements MessageStream {
  readonly #hasRoom: (bytes: number) => boolean;
  /** Each stream has its own: that spreads the writes over time, and in a Worker a timer dies with its request. */
  #keepAlive: Timer | undefined;
  #isStuck = false;
  #closeListener: (() => void) | undefined;

  constructor(sink: Sink, memory: MemoryBudget, callerId: string | undefined) {
    super(sink, memory, callerId);
    this.#hasRoom = memory.makeRoom.bind(memory, callerId);
    this.open();
    this.#ping();
  }

  write(message: string): void {
    const isFarBehind =
      this.backlog > LARGEST_BACKLOG || (this.backlog > PIECE_BYTES && !this.#hasRoom(message.length));
    if (isFarBehind) this.drop();
    else this.push(`event: message\ndata: ${message}\n\n`);
  }

  onClose(listener: () => void): void {
    if (this.isOpen) this.#closeListener = listener;
    else listener();
  }

  protected override drained(): void {
    this.#isStuck = false;
    super.drained();
  }

  protected override closed(): void {
    if (!this.isOpen) return;
    super.closed();
    clearTimeout(this.#keepAlive);
    this.#closeListener?.();
  }

  /** The first also makes runtimes send the headers. Each finds a client that has taken nothing since the last. */
  #ping(): void {
    if (this.#isStuck) this.drop();
    if (!this.isOpen) return;
    this.#isStuck = this.isBlocked;
    this.push(":\n\n");
    this.#keepAlive = later(KEEP_ALIVE_MS, this.#ping.bind(this));
  }
}
