import type { Rule } from "../access/rule.js";
import type { ListKind } from "../cluster/bus.js";
import type { PromptItem } from "../definitions/prompt.js";
import type { ResourceItem, TemplateItem } from "../definitions/resource.js";
import type { ToolItem } from "../definitions/tool.js";
import type { Bundle, BundledFile, Component, FilePrompt, Source } from "./library.js";

/** What a server holds, by kind. */
export interface Items {
  prompt: PromptItem;
  tool: ToolItem;
  resource: ResourceItem;
  template: TemplateItem;
  bundle: Bundle;
  subagent: Component;
  instruction: Component;
  hooks: Component;
  mcp: Component;
}

export type Kind = keyof Items;

interface KindFacts {
  readonly noun: string;
  /** The list that has it over MCP. Without one, it is never served there. */
  readonly list?: ListKind;
  /** What stands between a source's prefix and its name. It is empty for a kind that no file can be. */
  readonly separator: string;
}

export const KINDS: Record<Kind, KindFacts> = {
  prompt: { noun: "prompt", list: "prompts", separator: "." },
  tool: { noun: "tool", list: "tools", separator: "" },
  resource: { noun: "resource", list: "resources", separator: "" },
  template: { noun: "resource template", list: "resources", separator: "" },
  bundle: { noun: "skill", list: "resources", separator: "/" },
  subagent: { noun: "subagent", list: "resources", separator: "." },
  instruction: { noun: "instruction", list: "resources", separator: "." },
  hooks: { noun: "hooks", separator: "." },
  mcp: { noun: "MCP settings", separator: "." },
};

export const ALL_KINDS = Object.keys(KINDS) as readonly Kind[];

/** Those that a program can register. */
export const CODE_KINDS = ["prompt", "tool", "resource", "template"] as const;
export type CodeKind = (typeof CODE_KINDS)[number];

export const COMPONENT_KINDS = ["subagent", "instruction", "hooks", "mcp"] as const;
export type ComponentKind = Component["kind"];

/** The components that are resources over MCP. */
export const READABLE_KINDS = ["subagent", "instruction"] as const;
export type ReadableKind = (typeof READABLE_KINDS)[number];

export function isReadableKind(kind: Kind): kind is ReadableKind {
  return READABLE_KINDS.includes(kind as ReadableKind);
}

/** Something with the rules over it. */
export interface Guarded<T> {
  readonly item: T;
  /** The item's own rule, within its source's. */
  readonly rule: Rule | undefined;
  /** Set if some of its files, or of a prompt's bundle, have rules of their own. */
  readonly fileRules?: ReadonlyMap<BundledFile, Rule>;
}

/** An item as its source serves it. */
export interface Entry<K extends Kind = Kind> extends Guarded<Items[K]> {
  /** With the source's prefix. It is listed under the first that it holds. */
  readonly names: readonly [string, ...string[]];
  /** Lists are in the order of this text, which depends on nothing else that is served. */
  readonly place: string;
  /** Absent for what code has registered. */
  readonly published?: Publication;
  /** For a prompt from a file. */
  readonly prompt?: FilePrompt;
  /** Set on a copy that lacks the files which its caller may not see. */
  readonly whole?: Entry<K>;
}

/** What an entry is for those who see all its files: for the server's own bookkeeping, never for an answer. */
export function wholeEntry<K extends Kind>(entry: Entry<K>): Entry<K> {
  return entry.whole ?? entry;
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

export type PromptEntry = Entry<"prompt">;
export type ListedPrompt = Listed<"prompt">;

/** What `_meta["cuecard/version"]`, logs and traces say of a prompt from a file. */
interface PromptVersion {
  readonly digest: string;
  readonly commit: string | undefined;
  readonly channel: string | undefined;
}

export function versionOf({ prompt, published }: Entry): PromptVersion | undefined {
  return prompt && { digest: prompt.file.digest, commit: published?.commit, channel: published?.channel };
}

const MAY_BE_RESPELT = /[:\u0080-\uffff]/;

/** One spelling for names that hosts and disks write in several ways. */
export function normalName(name: string): string {
  // Nearly every name has that spelling already, and each reading of a library asks several times for each.
  return MAY_BE_RESPELT.test(name) ? name.normalize().replaceAll(":", ".") : name;
}

/** A URI or a tool's name has only the one spelling. */
export function lookupName(kind: Kind, name: string): string {
  return KINDS[kind].separator ? normalName(name) : name;
}
