// The files that an item's text names, and that must go with it.

import { messageOf } from "../../../framework/support/errors.js";
import type { CompiledFile } from "../../formats/compile.js";
import { DIALECTS } from "../../formats/dialects/index.js";
import type { Mention } from "../../formats/mentions.js";
import { ancestorsOf, isInside, joinPath, parentOf, pathFrom, resolveInside } from "../../trees/paths.js";
import type { Candidate } from "../folder/discover.js";
import type { FolderEntry } from "../folder/folder.js";
import type { PlacedFile, SourceScope } from "../folder/scope.js";
import { isComponentKind } from "../kinds.js";

type FileItem = NonNullable<CompiledFile["item"]>;

const IN_PARTIALS = /(?:^|\/)_partials\b/;

/** By their paths from the plugin's or source's folder, or else from the nearest folder that holds them and the prompt. */
export function findNamedFiles(scope: SourceScope, candidate: Candidate, item: FileItem): PlacedFile[] {
  const { kind, file, place } = candidate;
  // A plugin's components arrive with all of its files.
  if (isComponentKind(kind) && place.plugin) return [];
  const mentions =
    kind === "hooks" ? [...item.mentions, { base: "plugin", path: "hooks", line: 1 } as const] : item.mentions;
  if (mentions.length === 0) return [];
  const named = (base: Mention["base"]): FolderEntry[] =>
    mentions.filter((mention) => mention.base === base).flatMap((mention) => filesAt(scope, candidate, mention));
  const linked = attachesLinks(candidate, item) ? named("folder") : [];
  const top = ancestorsOf(file.path).find((folder) => linked.every(({ path }) => isInside(path, folder)));
  return [
    ...linked.map((other): PlacedFile => [pathFrom(top ?? "", other.path), other]),
    ...named("plugin").map((other): PlacedFile => [pathFrom(place.plugin?.path ?? "", other.path), other]),
  ].filter(([, other]) => other !== file || kind === "prompt");
}

/** VS Code gives the model what a prompt links to. */
export function attachesLinks({ kind }: Candidate, item: FileItem): boolean {
  return kind === "prompt" && "dialect" in item && DIALECTS[item.dialect].attachesLinks === true;
}

/** For `check`. In a skill, a link to a file elsewhere usually means one in the user's own project. */
export function warnOfMissingFiles(scope: SourceScope, candidate: Candidate, { mentions }: FileItem): void {
  for (const mention of mentions) {
    const path = pathMeant(candidate, mention);
    if (path === undefined || scope.has(path)) continue;
    // In a code fence, a path is an example unless it leads into a folder that is there.
    if (mention.isInFence && !(mention.path.includes("/") && scope.has(parentOf(path)))) continue;
    scope.report("warning", "missing-file", candidate.file.path, `there is no file '${mention.path}'`, mention.line);
  }
}

function filesAt(scope: SourceScope, candidate: Candidate, mention: Mention): FolderEntry[] {
  const owner = candidate.file;
  const path = pathMeant(candidate, mention);
  if (!path || path === candidate.place.plugin?.path) return [];
  if (scope.isHidden(path) || IN_PARTIALS.test(path)) return [];
  try {
    const item = scope.folder.find(path);
    if (item?.kind === "folder") {
      // A Markdown link to a folder is for a person to browse, and brings no files.
      return mention.base === "plugin" ? scope.filesUnder(item, owner).map(([, file]) => file) : [];
    }
    const refusal = item && scope.whyNotUsable(item, owner);
    if (refusal) throw new Error(`it is ${refusal}`);
    return item ? [item] : [];
  } catch (error) {
    scope.report("warning", "skill-file", owner.path, `${path} is left out: ${messageOf(error)}`);
    return [];
  }
}

/** Nothing, if it leads outside the plugin or the source. A source is the plugin of the components that have none. */
function pathMeant({ file, place, kind }: Candidate, { base, path }: Mention): string | undefined {
  if (base === "folder") return resolveInside(parentOf(file.path), path);
  const root = place.plugin?.path ?? (isComponentKind(kind) ? "" : undefined);
  const inside = resolveInside("", path);
  return root === undefined || inside === undefined ? undefined : joinPath(root, inside);
}
