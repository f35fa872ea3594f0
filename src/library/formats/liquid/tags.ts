// Cuecard's tags. Each takes a quoted literal, read at load, so no argument can choose a role or a file.

import { type Context, type Emitter, RenderTag, Tag, type TagToken } from "liquidjs";
import type { ContentBlock } from "../../../framework/protocol/types.js";
import type { Transcript } from "./transcript.js";

const QUOTED = /^\s*(["'])([^"'{}\\]+)\1(.*)$/s;

function readLiteral(token: TagToken, example: string, mayHaveMore = false): string {
  const [, , literal, rest = ""] = QUOTED.exec(token.args) ?? [];
  if (literal !== undefined && (mayHaveMore || rest.trim() === "")) return literal;
  throw new Error(`${token.name} takes fixed text in quotes, such as {% ${token.name} "${example}" %}`);
}

export class RoleTag extends Tag {
  readonly #role = readLiteral(this.token, "assistant");

  constructor(...args: ConstructorParameters<typeof Tag>) {
    super(...args);
    if (this.#role !== "user" && this.#role !== "assistant") {
      throw new Error(`MCP has no role "${this.#role}"; use "user" or "assistant"`);
    }
  }

  render(_context: Context, emitter: Emitter): void {
    (emitter as Transcript).startMessage(this.#role as "user" | "assistant");
  }
}

export class AttachTag extends Tag {
  readonly reference = readLiteral(this.token, "guide.md");
  /** Set when the prompt is linked. */
  attachment!: { content: ContentBlock; size: number };

  render(_context: Context, emitter: Emitter): void {
    (emitter as Transcript).attach(this.attachment.content, this.attachment.size);
  }
}

/** Liquid's own `render`, with `with`, `for` and named values, but of a partial that is found at load. */
export class PartialTag extends RenderTag {
  readonly partial = readLiteral(this.token, "house-style", true);
}

/** Stands in for the tags that would look for files at render time. */
export class RefusedTag extends Tag {
  constructor(...args: ConstructorParameters<typeof Tag>) {
    super(...args);
    throw new Error(`${this.name} is not available; use {% render "name" %} with a file in _partials`);
  }

  render(): void {}
}
