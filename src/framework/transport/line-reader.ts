import type { MCPError } from "../protocol/errors.js";
import { decodeMessage, MessageBuffer, withinLimit } from "./message.js";

const NEWLINE = 0x0a;

/** Splits bytes into lines. A line over the limit is reported at once, and the rest of it is not kept. */
export class LineReader {
  readonly #onLine: (line: string | MCPError) => void;
  readonly #limit: number;
  readonly #unfinished: MessageBuffer;
  #isSkipping = false;

  constructor(limit: number, onLine: (line: string | MCPError) => void) {
    this.#onLine = onLine;
    this.#limit = limit;
    this.#unfinished = new MessageBuffer(limit);
  }

  push(chunk: Uint8Array): void {
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    let start = 0;
    if (end > 0 && (this.#unfinished.size > 0 || this.#isSkipping)) {
      start = chunk.indexOf(NEWLINE) + 1;
      this.#keep(chunk.subarray(0, start - 1));
      this.endLine();
    }
    // The whole lines are decoded in one go.
    const lines = start < end ? decodeMessage(chunk.subarray(start, end - 1)).split("\n") : [];
    for (const line of lines) this.#onLine(withinLimit(line, this.#limit));
    if (end < chunk.length) this.#keep(chunk.subarray(end));
  }

  endLine(): void {
    this.#isSkipping = false;
    if (this.#unfinished.size > 0) this.#onLine(this.#unfinished.take());
  }

  #keep(piece: Uint8Array): void {
    try {
      if (!this.#isSkipping) this.#unfinished.push(piece);
    } catch (tooLarge) {
      this.#isSkipping = true;
      this.#unfinished.clear();
      this.#onLine(tooLarge as MCPError);
    }
  }
}
