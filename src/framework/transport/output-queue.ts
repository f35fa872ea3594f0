import { Hold, type MemoryBudget } from "../core/limits/memory-budget.js";

/** Where bytes leave the process: a response, or stdout. */
export interface Sink {
  /** Says whether it can take more now. If not, the `onDrain` listener runs when it can. */
  write(piece: string | Uint8Array): boolean;
  /** Each of these two takes one listener, before the first write. */
  onDrain(listener: () => void): void;
  onClose(listener: () => void): void;
  end(): void;
  /** Cuts the client off. */
  abort(): void;
}

/** A message up to this size is written whole, and the system's own buffers mostly take it at once. */
export const PIECE_BYTES = 128 * 1024;

const utf8 = new TextEncoder();

/**
 * Writes to a client no faster than it reads. What has to wait counts against the memory budget, and leaves in pieces,
 * which is how a slow reader is told from one that has stopped.
 */
export class OutputQueue {
  /** Bytes that wait here. */
  backlog = 0;
  /** Set while the sink can take no more. */
  isBlocked = false;
  isOpen = true;
  readonly #sink: Sink;
  readonly #memory: MemoryBudget;
  readonly #callerId: string | undefined;
  #waiting: (string | Uint8Array)[] | undefined;
  /** How much of the first that waits has been written. */
  #written = 0;
  #hold: Hold | undefined;
  #isEnding = false;

  constructor(sink: Sink, memory: MemoryBudget, callerId: string | undefined) {
    this.#sink = sink;
    this.#memory = memory;
    this.#callerId = callerId;
  }

  /** Call it once, before anything else. It is no part of the constructor, since the sink may already be closed. */
  open(): this {
    this.#sink.onDrain(this.drained.bind(this));
    this.#sink.onClose(this.closed.bind(this));
    return this;
  }

  push(chunk: string | Uint8Array): void {
    if (!this.isOpen || this.#isEnding) return;
    if (!this.isBlocked && chunk.length <= PIECE_BYTES) {
      this.isBlocked = !this.#sink.write(chunk);
      return;
    }
    const wasEmpty = this.backlog === 0;
    this.#enqueue(chunk);
    this.#pump(wasEmpty);
  }

  /** Ends the sink once the client has taken everything. */
  end(): void {
    if (!this.isOpen || this.#isEnding) return;
    this.#isEnding = true;
    this.#pump(false);
  }

  /** Gives up on a client that does not read. */
  drop(): void {
    if (this.isOpen) this.#sink.abort();
    this.closed();
  }

  protected drained(): void {
    this.isBlocked = false;
    if (this.isOpen) this.#pump(true);
  }

  protected closed(): void {
    this.isOpen = false;
    this.#waiting = undefined;
    this.backlog = 0;
    this.#hold?.release();
  }

  /** Runs each time that something begins to wait, or that the client takes some of it. */
  protected awaitClient(hold: Hold): void {
    hold.awaitTransfer(() => this.drop());
  }

  #enqueue(chunk: string | Uint8Array): void {
    this.#waiting ??= [];
    const waiting = this.#waiting;
    const last = waiting.at(-1);
    const kept = typeof chunk === "string" && chunk.length > PIECE_BYTES ? utf8.encode(chunk) : chunk;
    const joins = typeof kept === "string" && typeof last === "string" && last.length + kept.length <= PIECE_BYTES;
    if (joins) waiting[waiting.length - 1] = last + kept;
    else waiting.push(kept);
    this.backlog += kept.length;
  }

  #pump(hasMoved: boolean): void {
    for (let next = this.#waiting?.[0]; next && !this.isBlocked; next = this.#waiting?.[0]) {
      const piece = typeof next === "string" ? next : next.subarray(this.#written, this.#written + PIECE_BYTES);
      this.#written += piece.length;
      if (this.#written === next.length) {
        this.#waiting?.shift();
        this.backlog -= next.length;
        this.#written = 0;
      }
      this.isBlocked = !this.#sink.write(piece);
    }
    if (this.backlog > 0) {
      this.#hold ??= new Hold(this.#memory, this.#callerId);
      this.#hold.resize(this.backlog);
      if (hasMoved) this.awaitClient(this.#hold);
    } else if (this.#isEnding) {
      this.#sink.end();
      this.closed();
    } else {
      this.#hold?.release();
    }
  }
}
