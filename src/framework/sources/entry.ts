import type { Rule } from "../access/rule.js";
import type { PromptItem } from "../definitions/prompt.js";
import type { ResourceItem, TemplateItem } from "../definitions/resource.js";
import type { ToolItem } from "../definitions/tool.js";
import type { Bundle, FilePrompt, Source } from "./library.js";

/** What a server holds, by kind. */
export interface Items {
  prompt: PromptItem;
  tool: ToolItem;
  resource: ResourceItem;
  template: TemplateItem;
  bundle: Bundle;
}

export type Kind = keyof Items;

export const KINDS: readonly Kind[] = ["prompt", "tool", "resource", "template", "bundle"];

/** An item as its source serves it. */
export interface Entry<K extends Kind = Kind> {
  readonly item: Items[K];
  /** The item's own rule, within its source's. */
  readonly rule: Rule | undefined;
  /** With the source's prefix. It is listed under the first that it holds. */
  readonly names: readonly [string, ...string[]];
  /** Lists are in the order of this text, which depends on nothing else that is served. */
  readonly place: string;
  /** Absent for what code has registered. */
  readonly published?: Publication;
  /** For a prompt from a file. */
  readonly prompt?: FilePrompt;
}

/** How a source came to be served. */
export interface Publication {
  readonly source: Source;
  readonly commit: string | undefined;
  /** Set if the library has releases or channels. */
  readonly channel: string | undefined;
}

/** An entry, under the name that it has for one caller. */
export interface Listed<K extends Kind = Kind> {
  readonly name: string;
  readonly entry: Entry<K>;
}

/** What `_meta["cuecard/version"]`, logs and traces say of a prompt from a file. */
interface Version {
  readonly digest: string;
  readonly commit: string | undefined;
  readonly channel: string | undefined;
}

export function versionOf({ prompt, published }: Entry): Version | undefined {
  return prompt && { digest: prompt.file.digest, commit: published?.commit, channel: published?.channel };
}

/** One spelling for names that hosts and disks write in several ways. */
export function normalName(name: string): string {
  return name.normalize().replaceAll(":", ".");
}
