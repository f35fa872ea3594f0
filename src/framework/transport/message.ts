// `limits.messageBytes`, and the step from bytes to text, for every transport.

import { ErrorCode, MCPError } from "../protocol/errors.js";

const LARGEST_SPARE = 2 ** 20;
const NO_BYTES = new Uint8Array();
const utf8 = new TextDecoder();

/** The last message's buffer. A new one for each has the allocator give memory back and fault it in again. */
let spare: Uint8Array = NO_BYTES;

export class MessageTooLarge extends MCPError {
  constructor(limit: number) {
    super(ErrorCode.InvalidRequest, `The message is larger than ${limit} bytes (limits.messageBytes).`);
  }
}

export function checkSize(bytes: number, limit: number): void {
  if (bytes > limit) throw new MessageTooLarge(limit);
}

/** For a message that came as text, and not through a `MessageBuffer`. It is encoded only if its length leaves a doubt. */
export function withinLimit(text: string, limit: number): string | MCPError {
  const fits = 3 * text.length <= limit || (text.length <= limit && new TextEncoder().encode(text).length <= limit);
  return fits ? text : new MessageTooLarge(limit);
}

export function decodeMessage(bytes: Uint8Array): string {
  return utf8.decode(bytes);
}

/** Gathers one message. Its pieces are copied, since a piece of one byte can keep a whole network buffer alive. */
export class MessageBuffer {
  size = 0;
  readonly #limit: number;
  #bytes: Uint8Array = NO_BYTES;
  /** Most messages come in one piece, which needs no copy. */
  #isCopy = false;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** The memory that it takes. */
  get capacity(): number {
    return this.#bytes.length;
  }

  /** Throws once the message is over the limit. */
  push(piece: Uint8Array): void {
    const size = this.size + piece.length;
    checkSize(size, this.#limit);
    if (this.size === 0) {
      this.#bytes = piece;
    } else {
      if (!this.#isCopy || size > this.#bytes.length) this.#grow(size);
      this.#bytes.set(piece, this.size);
    }
    this.size = size;
  }

  /** Gives the message, and is empty again. */
  take(): string {
    const text = decodeMessage(this.#isCopy ? this.#bytes.subarray(0, this.size) : this.#bytes);
    this.clear();
    return text;
  }

  copy(): Uint8Array {
    return new Uint8Array(this.#bytes.subarray(0, this.size));
  }

  clear(): void {
    if (this.#isCopy && this.capacity > spare.length && this.capacity <= LARGEST_SPARE) spare = this.#bytes;
    this.#bytes = NO_BYTES;
    this.#isCopy = false;
    this.size = 0;
  }

  #grow(size: number): void {
    const bytes = spare.length >= size ? spare : new Uint8Array(Math.min(2 * size, this.#limit));
    if (bytes === spare) spare = NO_BYTES;
    bytes.set(this.#bytes.subarray(0, this.size));
    this.#bytes = bytes;
    this.#isCopy = true;
  }
}
