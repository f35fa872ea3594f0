// What a folder, a manifest or a release gives a server. All of it is plain data that never changes: a change is a new
// library, which `Registry.publish()` puts in the old one's place in one step. Unchanged parts are shared by identity.

import type { AccessRules } from "../access/rule.js";
import type { SourceLocation } from "../definitions/item.js";
import type { PromptItem } from "../definitions/prompt.js";
import type { ResourceItem, TemplateItem } from "../definitions/resource.js";
import type { ToolItem } from "../definitions/tool.js";
import type { JsonObject } from "../protocol/types.js";

export interface Library {
  /** From its manifest. */
  readonly name?: string;
  /** The roles that there are, if its manifest lists them. */
  readonly roles?: readonly string[];
  /** More roles, by address or user id. They count for this library alone. */
  readonly people?: Readonly<Record<string, readonly string[]>>;
  /** Delivered files report their use. */
  readonly reportsUsage?: boolean;
  /** If two claim one name, the earlier has it, and the clash is reported. */
  readonly sources: readonly Source[];
  /** From another name to the name of the prompt that it gives, prefix included. */
  readonly aliases?: Readonly<Record<string, string>>;
  /** Set for a release from git. */
  readonly commit?: string;
  /** An error withholds a source or a part of one, so what is missing may not have been withdrawn. */
  readonly isIncomplete?: boolean;
  /** A caller gets the first that names them, and otherwise this library, which is the channel `stable`. */
  readonly channels?: readonly Channel[];
}

export interface Channel {
  readonly name: string;
  readonly users?: readonly string[];
  readonly roles?: readonly string[];
  /** Without one, its callers get the stable release. */
  readonly library?: Omit<Library, "channels">;
}

export interface Source {
  readonly name: string;
  /** With `acme`, the prompt `review` is `acme.review`, and the skill `pdf` is at `skill://acme/pdf/`. */
  readonly prefix?: string;
  /** A caller must meet each of these, and then the item's own rule. */
  readonly rules?: readonly AccessRules[];
  /** Set for a source that comes from a git repository of its own. */
  readonly commit?: string;
  readonly origin?: Origin;
  readonly prompts: readonly FilePrompt[];
  readonly bundles: readonly Bundle[];
  /** Hooks and MCP settings are among them even if `allow` lacks their kind, so that their absence can be told. */
  readonly components?: readonly Component[];
  readonly plugins?: readonly Plugin[];
  /** Items with no file behind them, as another server's are. Each has its one name already, prefix included. */
  readonly items?: {
    readonly prompt?: readonly PromptItem[];
    readonly tool?: readonly ToolItem[];
    readonly resource?: readonly ResourceItem[];
    readonly template?: readonly TemplateItem[];
  };
  /** What may run by itself on people's machines. */
  readonly allow?: readonly ("hooks" | "mcp")[];
  /** It is offered, and not installed until a person chooses it. */
  readonly isOptional?: boolean;
}

/** An item that a host takes as a file, and that is no prompt. */
export interface Component extends Named {
  readonly kind: "subagent" | "instruction" | "hooks" | "mcp";
  /** The host that it was written for, as its place or its extension says. Default: `claude`. */
  readonly host: string;
  /** Its `path` is from the library's folder. For settings that stand in a plugin's manifest, it is that manifest. */
  readonly file: BundledFile;
  readonly description: string;
  /** Its header, less any access rule; or the hooks by event; or the MCP servers by name. */
  readonly settings: JsonObject;
  /** Empty for hooks and MCP settings. */
  readonly body: string;
  /** The name of its plugin, among its source's. */
  readonly plugin?: string;
  /** Outside a plugin: the scripts and other files that it needs, by their paths from its source's folder. */
  readonly files?: readonly BundledFile[];
}

export interface Plugin {
  readonly name: string;
  /** Its folder, from the library's. Plugins that a marketplace lists at its own top share one, and differ in name. */
  readonly path: string;
  /** The hosts whose manifests it has. */
  readonly hosts: readonly string[];
  /** What a marketplace says of it. */
  readonly entry?: JsonObject;
  /** Those over its folder, besides its source's. */
  readonly rules?: readonly AccessRules[];
  /** All that it has, as written, its items' files among them. Not `_partials`, nor what is excluded or broken. */
  readonly files: readonly BundledFile[];
}

/** The outermost folder that was read, of the disk or repository that a source's files are in. History starts here. */
export interface Origin {
  /** On disk, or where a commit's files appear. */
  readonly root: string;
  /** What stands in front of its files' paths in the library. */
  readonly path: string;
  /** Set for a commit. `folder` is the way to `root` from the repository's top. */
  readonly repository?: { readonly gitDir: string; readonly commit: string; readonly folder: string };
}

/** What an item would be called. Clashes are settled for each caller, among the items that the caller can see. */
export interface Named {
  /**
   * Without the prefix: its short name, then those with its folders in front. It is listed under the first that it
   * holds, and answers to all that it holds. The last, or else `lastResort`, must be unique in the source.
   */
  readonly names: readonly [string, ...string[]];
  /** For rivals that share every name, such as `x.md`. It answers to this only for a caller to whom it holds no other. */
  readonly lastResort?: string;
  /** How many folders down it lies. In a clash the smallest wins, and among equals none does. */
  readonly depth: number;
  /** Names that it answers to if nothing else does, and that are never listed. */
  readonly aliases?: readonly string[];
  /** Rules besides its own, such as that of an enclosing skill. A caller must meet each. */
  readonly rules?: readonly AccessRules[];
}

export interface FilePrompt extends Named {
  /** From `buildPrompt`. */
  readonly item: PromptItem;
  readonly file: PromptFile;
  /** The files that its text refers to. The bundle is among the source's too. */
  readonly bundle?: Bundle;
  /** The name of its plugin, among its source's. */
  readonly plugin?: string;
}

export interface PromptFile {
  /** Relative to the library's folder, with forward slashes. */
  readonly path: string;
  readonly dialect: string;
  readonly bytes: Uint8Array;
  /** `sha256:…`, of the file and all that it renders or attaches. It may be worked out on first use. */
  readonly digest: string;
  /** What it renders or attaches. The prompt's rules include theirs. Each `path` is from the library's folder. */
  readonly used?: readonly {
    readonly path: string;
    readonly bytes: Uint8Array;
    readonly digest: string;
    readonly isAttached: boolean;
  }[];
  /** Its template, if that computes with a value that is not one of a few choices, so that no marker can stand for it. */
  readonly formula: string | undefined;
}

/** Files that are read as resources, at `skill://NAME/PATH`. Its names have `/` between their folders. */
export interface Bundle extends Named {
  /** Set for a skill, whose first file is its SKILL.md. Only skills are listed. */
  readonly frontmatter?: JsonObject & { name: string; description: string };
  readonly files: readonly BundledFile[];
  readonly location: SourceLocation;
}

export interface Skill extends Bundle {
  readonly frontmatter: NonNullable<Bundle["frontmatter"]>;
  readonly files: readonly [BundledFile, ...BundledFile[]];
}

export function isSkill(bundle: Bundle): bundle is Skill {
  return bundle.frontmatter !== undefined;
}

/** Whether a prompt is a skill's SKILL.md. A prompt from code has no file. */
export function kindOf(prompt: FilePrompt | undefined): "prompt" | "skill" {
  return prompt?.bundle && isSkill(prompt.bundle) ? "skill" : "prompt";
}

/** What the skills extension obliges every host to take in one skill. */
export const MOST_SKILL_FILES = 512;
export const MOST_SKILL_BYTES = 16 * 2 ** 20;

export interface BundledFile {
  /** Inside the bundle, with forward slashes. */
  readonly path: string;
  readonly mimeType: string;
  readonly bytes: Uint8Array;
  /** `sha256:…`. It may be worked out on first use. */
  readonly digest: string;
  readonly isExecutable: boolean;
  /** Rules besides those of what holds it. Whoever fails one gets the skill or plugin without this file. */
  readonly rules?: readonly AccessRules[];
}

/** A prompt whose name is claimed by code, by an earlier source, or by another library. */
export interface Clash {
  readonly name: string;
  readonly source: Source;
  readonly prompt: FilePrompt;
  /** Absent if code has the name. */
  readonly holder?: { readonly source: Source; readonly prompt: FilePrompt };
}

/** Without a skill's SKILL.md, which is its prompt. */
export function otherFiles(bundle: Bundle): readonly BundledFile[] {
  return isSkill(bundle) ? bundle.files.slice(1) : bundle.files;
}

/** The prompts of its plugin may ask for it. */
export function isPluginSubagent({ kind, plugin }: Component): boolean {
  return kind === "subagent" && plugin !== undefined;
}
