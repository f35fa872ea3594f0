// Collects a render's output as messages. Only tags can start one, by a method call: no marker travels in the text,
// so there is nothing for a value to imitate.

import type { Emitter } from "liquidjs";
import type { ContentBlock, PromptMessage } from "../../../framework/protocol/types.js";
import { firstLineStart } from "../text.js";

const LONGEST_OUTPUT = 32 * 2 ** 20;

/** The text of a `{{ value }}`, told apart from the template's own so that it is never trimmed. */
export class Inserted {
  constructor(readonly text: string) {}

  toString(): string {
    return this.text;
  }
}

export class Transcript implements Emitter {
  /** The message under way, up to the end of its last value. */
  buffer = "";
  /** The template's own text since then. */
  #tail = "";
  #role: PromptMessage["role"] = "user";
  #size = 0;
  readonly #messages: PromptMessage[] = [];

  write(output: unknown): void {
    const text = output instanceof Inserted ? output.text : String(output ?? "");
    this.#count(text.length);
    if (!(output instanceof Inserted)) this.#tail += text;
    else if (text !== "") this.buffer += this.#takeTail(false) + text;
  }

  startMessage(role: PromptMessage["role"]): void {
    this.#endText();
    this.#role = role;
  }

  attach(content: ContentBlock, size: number): void {
    this.#count(size);
    this.#endText();
    this.#messages.push({ role: this.#role, content });
  }

  finish(): PromptMessage[] {
    this.#endText();
    return this.#messages;
  }

  #endText(): void {
    const text = this.buffer + this.#takeTail(true);
    if (text !== "") this.#messages.push({ role: this.#role, content: { type: "text", text } });
    this.buffer = "";
  }

  /** The blank lines that set a tag apart in the file are not part of a message. */
  #takeTail(isLast: boolean): string {
    const tail = this.buffer === "" ? this.#tail.slice(firstLineStart(this.#tail)) : this.#tail;
    this.#tail = "";
    return isLast ? tail.trimEnd() : tail;
  }

  #count(size: number): void {
    this.#size += size;
    if (this.#size > LONGEST_OUTPUT) throw new Error("output limit exceeded");
  }
}
