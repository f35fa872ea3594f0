// What passes between `compilePrompt` and a dialect.

import type { JsonObject, PromptMessage } from "../../framework/protocol/types.js";
import type { ArgumentSpec } from "../../framework/schema/argument-list.js";
import type { MaybePromise } from "../../framework/support/maybe-promise.js";
import type { Document } from "./header/header.js";
import type { BodyPart } from "./parts.js";
import type { Warn } from "./report.js";

export type Argument = ArgumentSpec<readonly string[]>;

export const ARGUMENT_NAME = /^[\p{L}_][\p{L}\p{N}_-]*$/u;

export type DialectName =
  "command" | "codex" | "cursor" | "opencode" | "windsurf" | "vscode" | "gemini" | "skill" | "fabric" | "cuecard";

/** One kind of prompt file. A new one is a file in `dialects/`, and a line in its index. */
export interface Dialect {
  readonly name: DialectName;
  /** Set if a prompt is a folder, and named after it. */
  readonly isFolder?: boolean;
  /** The prompt's name, if a file at this path, with forward slashes, is of this dialect. */
  match(path: string): string | undefined;
  /** Whether a Markdown file's header shows it to be of this dialect, whatever its path says. */
  claims?(document: Document, byPath: Dialect): boolean;
  /** Parts the header from the body. Nothing, for a file that holds no prompt. */
  split(text: string): Document | undefined;
  read(source: DialectInput): MaybePromise<DialectOutput>;
  /** The body without the tags that would spoil a description. */
  prose?(body: string): string;
  /** Set if its host never lets the model start such a file. */
  readonly isForPeopleOnly?: boolean;
  /** Set if its host runs directives. Whether it may run commands for this file. */
  runsCommands?(document: Document): boolean;
  /** Set if its host attaches the file that an `@path` names. */
  readonly attachesMentions?: boolean;
  /** Set if its host gives the model the files that the text links to. */
  readonly attachesLinks?: boolean;
  /** Set if prompts from other dialects can be written in this one. */
  readonly writer?: Writer;
}

interface Writer {
  pathOf(name: string): string;
  /** A file of this dialect as its host needs it under `name`, if that changes it. */
  adapt?(bytes: Uint8Array, source: DialectInput, name: string): Uint8Array | undefined;
  write(prompt: Portable): MaybePromise<string>;
}

/** A prompt on its way to another dialect. Each slot is all that the person types, or has a `word` of it. */
export interface Portable {
  name: string;
  description: string;
  hint?: string;
  userInvocable?: boolean;
  disableModelInvocation?: boolean;
  parts: BodyPart[];
  /** The names of the words, in order. */
  words: string[];
  /** What the host that it was written for does. Another must do no more. */
  runsDirectives: boolean;
  attachesMentions: boolean;
  /** A last change to the text, once it is inert. */
  edit?(text: string): string;
}

export interface Referenced {
  /** From the source's folder. */
  path: string;
  bytes: Buffer;
}

/** How a prompt reaches other files. Each throws a `FileError` for one that is missing, or that it may not have. */
export interface ReferenceResolver {
  partial(name: string): Referenced;
  attachment(reference: string): Referenced;
}

/** What a dialect is given. */
export interface DialectInput extends Document {
  references: ReferenceResolver;
  warn: Warn;
  /** For what only `checkPrompts` reports. Absent while serving, so that the search for it is skipped. */
  advise?: Warn;
}

/** What a dialect makes of it: the `args` and the callback of an ordinary prompt. */
export interface DialectOutput {
  args: Argument[];
  /** What the body means or, if only a server can render it, why, as a clause. */
  parts: BodyPart[] | { needsServer: string };
  render: (values: JsonObject) => string | PromptMessage[];
  /** See `PromptFile`. */
  formula?: string;
}
