import { Hold, type MemoryBudget, SMALL_BYTES } from "../../core/limits/memory-budget.js";
import { ErrorCode, MCPError } from "../../protocol/errors.js";
import { MessageBuffer, withinLimit } from "../message.js";
import { HttpError } from "./http-error.js";

/** Less than this is no progress, or a byte now and then could keep megabytes for minutes. */
const PROGRESS_BYTES = 16 * 1024;

/**
 * Takes a request's body from an adapter, within the size limit and the memory budget. It calls `onDone` once: with the
 * text, or with an error as soon as there is one. Whatever comes after that is passed over.
 */
export class BodyReader {
  /** With `keepsBytes`, the body is here and its text is empty, unless a framework had made text of it already. */
  bytes: Uint8Array | undefined;
  readonly #limit: number;
  readonly #buffer: MessageBuffer;
  readonly #memory: MemoryBudget;
  readonly #callerId: string | undefined;
  #onDone: ((body: string | MCPError) => void) | undefined;
  #hold: Hold | undefined;
  #counted = 0;
  #progress = 0;

  constructor(
    limit: number,
    memory: MemoryBudget,
    callerId: string | undefined,
    onDone: (body: string | MCPError) => void,
    readonly options?: { keepsBytes: boolean },
  ) {
    this.#limit = limit;
    this.#buffer = new MessageBuffer(limit);
    this.#memory = memory;
    this.#callerId = callerId;
    this.#onDone = onDone;
  }

  get isDone(): boolean {
    return !this.#onDone;
  }

  push(piece: Uint8Array): void {
    if (this.isDone) return;
    try {
      this.#buffer.push(piece);
      if (this.#buffer.capacity > SMALL_BYTES) this.#count();
    } catch (refusal) {
      this.#finish(refusal as MCPError);
    }
  }

  end(): void {
    if (this.isDone) return;
    if (this.options?.keepsBytes) this.bytes = this.#buffer.copy();
    this.#finish(this.bytes ? "" : this.#buffer.take());
  }

  cutOff(): void {
    this.#finish(new HttpError(400, "The request was cut off."));
  }

  /** For a body that the framework has already read. It becomes text again, so that one path checks every message. */
  parsed(body: unknown): void {
    if (body instanceof Uint8Array) {
      this.push(body);
      this.end();
    } else if (body === undefined) {
      this.#finish(new HttpError(500, "The framework has read the request's body. Pass what it parsed on to Cuecard."));
    } else {
      const text = typeof body === "string" ? body : serialize(body);
      this.#finish(typeof text === "string" ? withinLimit(text, this.#limit) : text);
    }
  }

  #count(): void {
    const { size, capacity } = this.#buffer;
    if (capacity === this.#counted && size < this.#progress + PROGRESS_BYTES) return;
    this.#hold ??= new Hold(this.#memory, this.#callerId);
    if (capacity > this.#counted) this.#hold.take(capacity - this.#counted);
    this.#counted = capacity;
    this.#progress = size;
    this.#hold.awaitTransfer(() => this.#finish(new HttpError(408, "The body stopped arriving (limits.heldBytes).")));
  }

  #finish(body: string | MCPError): void {
    const onDone = this.#onDone;
    this.#onDone = undefined;
    this.#buffer.clear();
    this.#hold?.release();
    onDone?.(body);
  }
}

function serialize(parsed: unknown): string | MCPError {
  try {
    return JSON.stringify(parsed);
  } catch {
    return new MCPError(ErrorCode.InvalidRequest, "The message nests too deeply (limits.nesting).");
  }
}
