// The files that belong to restricted prompts. They must not be served in some other way because their owner is
// mistyped, half saved or ignored by git, so this goes by the owner's text, and not by what it compiles to.

import type { AccessRules } from "../../../framework/access/rule.js";
import { holdsAccessRule, isRestricted, mentionsRule } from "../../formats/header/access.js";
import { Header } from "../../formats/header/header.js";
import { linksIn, variablesIn } from "../../formats/mentions.js";
import { parentOf, resolveInside } from "../../trees/paths.js";
import type { FolderEntry } from "../folder/folder.js";
import { filesLike, itemsBeside, mayAttach } from "../folder/loose-references.js";
import { contentOf, fileAt } from "../folder/references.js";
import type { Scope } from "../folder/scope.js";
import type { SourceFile } from "./entries.js";

export interface Claim {
  /** The restricted prompt's path. */
  owner: string;
  rule: AccessRules;
  /** Set if the prompt does not name the file, and only may have been meant to. */
  isGuess?: boolean;
}

const VSCODE_FILE = /\.prompt\.md\b/i;
const TAG_SIGNS = ["{%", "%}", "attach"];
/** Stands for a rule that cannot be read. */
const NOBODY: AccessRules = { roles: [] };

/** By each file's real path. */
export function claimsOf(scope: Scope, entries: Iterable<SourceFile>, passedOver: FolderEntry[]): Map<string, Claim> {
  const claims = new Map<string, Claim>();
  const remembered = scope.memory?.claims;
  const claim = (owner: FolderEntry, bytes: Buffer, rule: AccessRules, isBroken = false, lastGood?: Buffer): void => {
    // Most prompts have no tag and no link, and need not be searched.
    if (!isBroken && !VSCODE_FILE.test(owner.name) && !TAG_SIGNS.some((sign) => bytes.includes(sign))) return;
    const text = bytes.toString();
    const { files, lost } = mayAttach(scope, owner, bytes);
    for (const { real } of isBroken ? guessesFor(scope, owner, text, lost, lastGood) : [])
      if (!claims.has(real)) claims.set(real, { owner: owner.path, rule, isGuess: true });
    for (const { real } of [...files, ...linkedFiles(scope, owner, text)])
      claims.set(real, { owner: owner.path, rule });
  };

  for (const { candidate, compiled, lastGoodBytes } of entries) {
    const { bytes, reading, version } = compiled;
    if (!bytes) continue;
    const rule = reading.access ?? (mentionsRule(bytes) ? NOBODY : {});
    if (isRestricted(rule)) claim(candidate.file, bytes, rule, !version, lastGoodBytes);
    else for (const { file } of version?.used ?? []) remembered?.delete(scope.keyOf(file.real));
  }
  for (const file of passedOver) {
    const bytes = contentOf(scope, file);
    if (bytes && holdsAccessRule(`${file.name}.md`, bytes)) claim(file, bytes, NOBODY);
  }
  for (const [real, each] of claims) if (!each.isGuess) remembered?.set(scope.keyOf(real), each);
  return claims;
}

/** A running server has seen what a prompt attached when it was last good, and need not guess at that. */
function guessesFor(
  scope: Scope,
  owner: FolderEntry,
  text: string,
  lost: string[],
  lastGood: Buffer | undefined,
): FolderEntry[] {
  const hasLostBody = /^arguments:/m.test(text) && text.trimEnd().endsWith("\n---");
  if (hasLostBody && !lastGood) return [...(itemsBeside(scope, owner.path)?.values() ?? [])];
  return filesLike(
    scope,
    owner,
    lost.filter((name) => !lastGood?.includes(name)),
  );
}

/** VS Code gives the model what a prompt links to. */
function linkedFiles(scope: Scope, owner: FolderEntry, body: string): FolderEntry[] {
  if (!VSCODE_FILE.test(owner.name)) return [];
  const document = { header: Header.none, body, bodyLine: 1 };
  return [...variablesIn(document), ...linksIn(document)].flatMap(({ path }) => {
    const inside = resolveInside(parentOf(owner.path), path);
    return (inside && fileAt(scope, inside)) || [];
  });
}
