// What a release keeps from everybody: the files that it has and does not serve, and the paths that its manifest leaves out.

import { matchFile } from "../../formats/dialects/index.js";
import type { FolderEntry } from "../../reader/folder/folder.js";
import { isChosen } from "../../reader/manifest/filter.js";
import type { OpenSource } from "../../reader/manifest/open-source.js";
import type { Snapshot } from "../../reader/snapshot.js";
import { promptNames } from "../../reader/source/names.js";
import { ancestorsOf, isInside, joinPath, nameOf, parentOf, pathFrom } from "../../trees/paths.js";
import type { FileTree } from "../../trees/tree.js";
import { type GivenFile, type PlacedPrompt, promptsOf, textOf } from "./placed.js";

/** Judges the prompts of `other` by what `release` withholds. Costly parts wait until a file needs them. */
export class Withheld {
  readonly #sources: readonly OpenSource[];
  readonly #trees: FileTree[];
  readonly #otherTrees: FileTree[];
  readonly #prompts: PlacedPrompt[];
  readonly #served = new Set<string>();
  #openTexts: Set<string> | undefined;
  #unservedTexts: Map<string, Buffer> | undefined;

  constructor(release: Snapshot, other: Snapshot) {
    this.#sources = release.origin.open;
    this.#trees = treesOf(release);
    this.#otherTrees = treesOf(other);
    this.#prompts = promptsOf(release);
    for (const placed of this.#prompts) {
      this.#served.add(placed.place);
      for (const { file } of placed.given) this.#served.add(placed.placeOf(file.real));
    }
  }

  hasPrompt(placed: PlacedPrompt): boolean {
    if (this.#served.has(placed.place)) return false;
    const { file } = placed.entry.candidate;
    return this.#isFilteredOut(placed) || this.hasFile(placed, { file, bytes: placed.prompt.file.bytes });
  }

  hasFile(placed: PlacedPrompt, given: GivenFile): boolean {
    if (this.#served.has(placed.placeOf(given.file.real))) return false;
    if (this.#isOutsideSources(placed.open, given.file) || this.originalOf(placed, given)) return true;
    // If git could not read the release's files, this may be any of them.
    return this.#trees.some(({ failure }) => failure);
  }

  /** The content of the unserved file that this is: the one at its path or, at a new path, one with its text. */
  originalOf(placed: PlacedPrompt, { file: { real }, bytes }: GivenFile): Buffer | undefined {
    if (this.#served.has(placed.placeOf(real))) return undefined;
    const tree = treesAt(this.#trees, placed.open.tree).find((each) => kindAt(each, real) === "file");
    const original = tree ? contentAt(tree, real) : this.#withText(textOf(bytes));
    return original && !this.#isOpen(textOf(original)) ? original : undefined;
  }

  /** Under the name that it would have in the release, by the sources that have its folder or else its source's name. */
  #isFilteredOut({ open, entry: { candidate }, prompt }: PlacedPrompt): boolean {
    const path = joinPath(open.real, candidate.file.path);
    const holders = this.#sourcesIn(open.tree).filter(({ real }) => isInside(path, real));
    const innermost = holders.filter(({ real }) => holders.every((other) => isInside(real, other.real)));
    const namesIn = ({ real }: OpenSource): readonly string[] =>
      real === open.real || holders.length === 0
        ? prompt.names
        : promptNames({ ...candidate, file: { ...candidate.file, path: pathFrom(real, path) } });
    const sources = holders.length > 0 ? innermost : this.#sources.filter(({ name }) => name === open.name);
    return sources.length > 0 && !sources.some((each) => isChosen(each.filters, namesIn(each), prompt.aliases ?? []));
  }

  /** In a folder that the release has, and that is neither in a source nor above one. A new folder may be a new source. */
  #isOutsideSources({ tree, real }: OpenSource, file: FolderEntry): boolean {
    const trees = treesAt(this.#trees, tree);
    const folder = ancestorsOf(joinPath(real, file.path)).find((each) =>
      trees.some((one) => kindAt(one, each) === "folder"),
    );
    if (folder === undefined) return false;
    return !this.#sourcesIn(tree).some((source) => isInside(folder, source.real) || isInside(source.real, folder));
  }

  #sourcesIn({ location }: FileTree): OpenSource[] {
    return this.#sources.filter(({ tree }) => tree.location === location);
  }

  /** An empty file keeps nothing back, and nor does a copy of what everybody gets. */
  #isOpen(text: string): boolean {
    this.#openTexts ??= new Set(this.#prompts.flatMap((placed) => (placed.rules.length > 0 ? [] : placed.texts)));
    return text === "" || this.#openTexts.has(text);
  }

  #withText(text: string): Buffer | undefined {
    this.#unservedTexts ??= new Map(
      this.#trees.flatMap((tree) => this.#unservedIn(tree)).map((bytes) => [textOf(bytes), bytes]),
    );
    return this.#unservedTexts.get(text);
  }

  /** Outside the sources, only the files that may have moved are read, since the repository may hold much else. */
  #unservedIn(tree: FileTree): Buffer[] {
    const [sources, others] = [this.#sourcesIn(tree), treesAt(this.#otherTrees, tree)];
    const isWanted = (path: string): boolean =>
      !this.#served.has(tree.location + path) &&
      matchFile(path) !== undefined &&
      (sources.some(({ real }) => isInside(path, real)) || !others.some((other) => kindAt(other, path)));
    return filesUnder(tree, tree.root)
      .filter(isWanted)
      .flatMap((path) => contentAt(tree, path) ?? []);
  }
}

function treesOf({ origin }: Snapshot): FileTree[] {
  return [...new Set([origin.tree, ...origin.open.map(({ tree }) => tree)])];
}

/** Those of the same repository. */
function treesAt(trees: FileTree[], { location }: FileTree): FileTree[] {
  return trees.filter((tree) => tree.location === location);
}

function filesUnder(tree: FileTree, folder: string): string[] {
  return [...tree.list(folder)].flatMap(([name, kind]) => {
    if (kind === "folder") return filesUnder(tree, `${folder}/${name}`);
    return kind === "file" ? `${folder}/${name}` : [];
  });
}

function kindAt(tree: FileTree, path: string): string | undefined {
  try {
    return tree.list(parentOf(path)).get(nameOf(path));
  } catch {
    return undefined;
  }
}

/** Nothing for a file that is too large to be served, or if the tree has failed. */
export function contentAt(tree: FileTree, path: string): Buffer | undefined {
  try {
    return tree.read(path);
  } catch {
    return undefined;
  }
}
