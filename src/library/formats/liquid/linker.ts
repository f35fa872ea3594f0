// Parses a prompt with its partials and attachments, all at load. A get then touches no file.

import { CaptureTag, type Liquid, LiquidError, type Template, type Token, TypeGuards, toValueSync } from "liquidjs";
import type { ContentBlock } from "../../../framework/protocol/types.js";
import { messageOf } from "../../../framework/support/errors.js";
import type { DialectInput, Referenced } from "../definition.js";
import { type Split, splitMarkdown } from "../header/split.js";
import { encodePath, mediaTypeOf } from "../media.js";
import type { ProblemId } from "../problem-ids.js";
import { FileError } from "../report.js";
import { memoizedByBytes } from "../support.js";
import { decode, isText } from "../text.js";
import { adviseOfText, refuseConflict } from "../text-advice.js";
import { createEngine, sharedEngine } from "./engine.js";
import { AttachTag, PartialTag, RoleTag } from "./tags.js";

const DEEPEST_NESTING = 64;
// LiquidJS finds each variable's line by counting from the top, so the cost of a template is its size times its tags.
const LARGEST_TEMPLATE = 256 * 1024;
const MOST_TAGS = 2000;
const TOO_LARGE = "a template may have at most 256 KiB and 2,000 tags; attach long text instead";

/** Made once, however many prompts attach the file. */
const sharedContentBlock = memoizedByBytes(toContentBlock);

/** The prompt's own template, or a partial's. */
interface TemplateFile {
  /** Absent for the prompt's own. */
  path?: string;
  firstLine: number;
  tags: Set<Template>;
}

export class Linker {
  readonly engine: Liquid;
  readonly #source: DialectInput;
  /** The text of each partial, for the engine. */
  readonly #texts: Record<string, string> = Object.create(null);
  /** By the name that LiquidJS has for each. The prompt's own has none. */
  readonly #files = new Map<string | undefined, TemplateFile>();
  readonly #partials = new Map<string, "being linked" | "linked">();

  constructor(source: DialectInput) {
    this.#source = source;
    // One name may be a different partial to each prompt.
    this.engine = /render\s*["']/.test(source.body) ? createEngine(this.#texts) : sharedEngine;
  }

  /** Each tag and output of the prompt and its partials. */
  get linked(): Template[] {
    return [...this.#files.values()].flatMap(({ tags }) => [...tags]);
  }

  /** The prompt's template, and then each partial under its name. */
  get text(): string {
    const partials = Object.entries(this.#texts).map(([name, text]) => `The partial "${name}":\n${text}`);
    return [this.#source.body, ...partials].join("\n\n");
  }

  link(): Template[] {
    const { body, bodyLine } = this.#source;
    this.#add(undefined, body, { firstLine: bodyLine, tags: new Set() });
    try {
      return this.#linkAll(this.engine.parse(body), 0, false);
    } catch (error) {
      throw this.#placeFault(error);
    }
  }

  faultAt(id: ProblemId, name: string | undefined, row: number, message: string): FileError {
    const file = this.#files.get(name);
    return new PlacedError(id, message, (file?.firstLine ?? 1) + row - 1, file?.path);
  }

  /** An error, with its place in the file instead of its place in the template. */
  #placeFault(error: unknown, token?: Token): FileError {
    if (error instanceof PlacedError) return error;
    const at = LiquidError.is(error) ? error.token : token;
    const message = messageOf(error).replace(/(?:, file:.*)?, line:\d+, col:\d+$/, "");
    const advice = message.includes('expected "|"') ? "; for && and ||, Liquid has 'and' and 'or'" : "";
    const id = error instanceof FileError ? error.id : "bad-template";
    return this.faultAt(id, at?.file, at?.getPosition()[0] ?? 1, message + advice);
  }

  #add(name: string | undefined, text: string, file: TemplateFile): void {
    this.#files.set(name, file);
    if (text.length > LARGEST_TEMPLATE) throw this.faultAt("bad-template", name, 1, TOO_LARGE);
  }

  #linkAll(templates: Template[], depth: number, inCapture: boolean): Template[] {
    for (const template of templates) {
      try {
        if (!TypeGuards.isHTMLToken(template.token)) this.#linkOne(template, depth, inCapture);
      } catch (error) {
        throw this.#placeFault(error, template.token);
      }
    }
    return templates;
  }

  #linkOne(template: Template, depth: number, inCapture: boolean): void {
    if (depth > DEEPEST_NESTING) throw new Error(`tags and partials may nest at most ${DEEPEST_NESTING} deep`);
    if (inCapture && (template instanceof RoleTag || template instanceof AttachTag)) {
      throw new Error(`${template.name} cannot stand inside capture`);
    }
    this.#count(template);
    if (template instanceof AttachTag) {
      const file = this.#source.references.attachment(template.reference);
      template.attachment = { content: sharedContentBlock(file.bytes, file.path), size: file.bytes.length };
    } else if (template instanceof PartialTag) {
      this.#linkPartial(template, depth + 1, inCapture);
    } else if (template.children) {
      const children = toValueSync(template.children(false, true)) as Template[];
      this.#linkAll(children, depth + 1, inCapture || template instanceof CaptureTag);
    }
  }

  #count(template: Template): void {
    const { file } = template.token;
    const tags = this.#files.get(file)?.tags;
    if (!tags || tags.has(template)) return;
    if (tags.add(template).size > MOST_TAGS) throw this.faultAt("bad-template", file, 1, TOO_LARGE);
  }

  #linkPartial(tag: PartialTag, depth: number, inCapture: boolean): void {
    const name = tag.partial;
    const key = `${inCapture} ${name}`;
    if (this.#partials.get(key) === "being linked") throw new Error(`the partial '${name}' renders itself`);
    if (this.#partials.has(key)) return;
    this.#partials.set(key, "being linked");
    if (!this.#files.has(name)) this.#addPartial(name, this.#source.references.partial(name));
    this.#linkAll(toValueSync(tag.children(true, true)) as Template[], depth, inCapture);
    this.#partials.set(key, "linked");
  }

  #addPartial(name: string, { path, bytes }: Referenced): void {
    const { advise } = this.#source;
    const { body, bodyLine } = splitPartial(path, bytes);
    this.#add(name, body, { path, firstLine: bodyLine, tags: new Set() });
    this.#texts[name] = body;
    if (advise) adviseOfText(body, bodyLine, advise, path);
  }
}

/** A fault that already has its file and line. */
class PlacedError extends FileError {}

function splitPartial(path: string, bytes: Buffer): Split {
  try {
    const text = decode(bytes);
    refuseConflict(text);
    return splitMarkdown(text);
  } catch (error) {
    const { id, message, line } = error as FileError;
    throw new PlacedError(id, message, line, path);
  }
}

function toContentBlock(bytes: Buffer, path: string): ContentBlock {
  const mimeType = mediaTypeOf(path, bytes);
  const [type] = mimeType.split("/");
  if (type === "image" || type === "audio") return { type, mimeType, data: bytes.toString("base64") };
  const data = isText(bytes) ? { text: bytes.toString() } : { blob: bytes.toString("base64") };
  return { type: "resource", resource: { uri: `attachment:///${encodePath(path)}`, mimeType, ...data } };
}
