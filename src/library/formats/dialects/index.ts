import type { Dialect, DialectName } from "../definition.js";
import type { Document } from "../header/header.js";
import { codex } from "./codex.js";
import { command } from "./command.js";
import { cuecard } from "./cuecard.js";
import { cursor } from "./cursor.js";
import { fabric } from "./fabric.js";
import { gemini } from "./gemini.js";
import { opencode } from "./opencode.js";
import { skill } from "./skill.js";
import { vscode } from "./vscode.js";
import { windsurf } from "./windsurf.js";

/** The first that matches has the file, so plain Markdown comes last. */
export const DIALECTS: Record<DialectName, Dialect> = {
  cuecard,
  skill,
  fabric,
  gemini,
  vscode,
  codex,
  cursor,
  opencode,
  windsurf,
  command,
};

const ALL = Object.values(DIALECTS);

/**
 * The dialect and name of a prompt that is one file. A host's folder counts, so `path` should begin as far up as is
 * known. Whether a folder is a skill or a pattern depends on what else it holds, and is for the caller to decide.
 */
export function matchFile(path: string): { dialect: Dialect; name: string } | undefined {
  for (const dialect of ALL) {
    const name = dialect.isFolder ? undefined : dialect.match(path);
    if (name !== undefined) return { dialect, name };
  }
  return undefined;
}

export function chooseDialect(document: Document, byPath: Dialect): Dialect {
  return ALL.find((dialect) => dialect.claims?.(document, byPath)) ?? byPath;
}
