// What a file's name says: that it is a skill, a pattern, a backup copy or a project's document.

import { matchFile } from "../../formats/dialects/index.js";
import type { FolderEntries, FolderEntry } from "./folder.js";

const README = /^readme(\.[\w-]+|[_-][a-z]{2}([_-][a-z]{2,4})?)?$/i;
const DOCUMENT =
  /^(?:contributing|changelog|licen[cs]e|agents|claude|gemini|code[_-]of[_-]conduct)(?:[.-]local|\.\w+)?$/i;
/** In lower case these are fair names for a prompt. */
const CAPITAL_DOCUMENT =
  /^(?:AUTHORS|CHANGES|CITATION|CLA|CONTRIBUTORS|COPYING|DCO|GOVERNANCE|HISTORY|LICEN[CS]E-.*|MAINTAINERS|NOTICE|ROADMAP|SECURITY|SUPPORT|THIRD[_-]PARTY[_-]NOTICES|TODO|PULL_REQUEST_TEMPLATE)$/;
/** Tells a command from other TOML, such as a `Cargo.toml`, even when it does not parse. */
const PROMPT_KEY = /^[ \t]*["']?prompt["']?[ \t]*=/im;
/** What editors, `patch` and merge tools leave beside a file. */
const BACKUP = /~$|^#.*#$|\.(?:orig|bak|backup|old|rej|save|sw[a-p]|tmp)$|[._](?:BACKUP|BASE|LOCAL|REMOTE)[._]\d+\b/;
const PROMPT_THEN_SUFFIX = /^(.+\.(?:md|markdown|toml|liquid))[^a-z]/i;

/** A file of `cuecard test`, or its snapshots. Either may quote a restricted prompt. */
export const TEST_FILE = /\.test\.ya?ml(?:\.snap)?$/i;

const isToml = (file: FolderEntry): boolean => /\.toml$/i.test(file.name);

export function isReadme(file: FolderEntry, name: string): boolean {
  return README.test(name) && !/\.(?:prompt\.md|toml)$/i.test(file.name);
}

/** Why a file is no item, though its name would make it one. Not for a skill, or a host's or plugin's commands. */
export function whyNotPrompt(file: FolderEntry, name: string, bytes: Buffer, isPrompt: boolean): string | undefined {
  if (isPrompt && isToml(file)) return PROMPT_KEY.test(bytes.toString()) ? undefined : "TOML with no 'prompt' key";
  const isOther = isPrompt ? isDocument(file, name, bytes) : /^(?:AGENTS|CLAUDE|GEMINI)\.md$/.test(file.name);
  return isOther ? "a project document, not a prompt" : undefined;
}

/** From the name alone, for a file that is not read. */
export function mayBePrompt(file: FolderEntry): boolean {
  const name = file.kind === "file" && !isToml(file) ? matchFile(file.real)?.name : undefined;
  return name !== undefined && ![README, DOCUMENT, CAPITAL_DOCUMENT].some((pattern) => pattern.test(name));
}

/** A copy may be of a restricted file, from before it had its rule. */
export function isBackup({ name }: FolderEntry, siblings: FolderEntries): boolean {
  const original = PROMPT_THEN_SUFFIX.exec(name)?.[1];
  return BACKUP.test(name) || (original !== undefined && siblings.has(original));
}

/** A `changelog.md` that has a header, or lies in a `prompts` folder, is a prompt that writes one. */
function isDocument(file: FolderEntry, name: string, bytes: Buffer): boolean {
  if (/\.prompt\.md$/i.test(file.name)) return false;
  if (!DOCUMENT.test(name)) return CAPITAL_DOCUMENT.test(name);
  return /^[A-Z]{2}/.test(name) || !(/^\s*---/.test(bytes.toString()) || /\/prompts\/[^/]+$/.test(file.real));
}

/** The name of a real folder's SKILL.md. Elsewhere than under `skills`, a `skill.md` is an ordinary prompt about skills. */
export function skillFileIn(folder: string, names: ReadonlyMap<string, unknown>): string | undefined {
  if (names.has("SKILL.md")) return "SKILL.md";
  return folder.includes("/skills/") ? ["skill.md", "Skill.md", "SKILL.MD"].find((name) => names.has(name)) : undefined;
}

/** A library may hold a prompt called `system` among its others. That does not make it one pattern. */
export function patternIn(parent: FolderEntry, items: FolderEntries): FolderEntry | undefined {
  const system = items.get("system.md");
  if (system?.kind !== "file" || parent.name === "prompts") return undefined;
  const isOtherPrompt = (name: string): boolean => !/^(system|user|readme)\.md$/i.test(name) && !!matchFile(name);
  return parent.path === "" && [...items.keys()].some(isOtherPrompt) ? undefined : system;
}
