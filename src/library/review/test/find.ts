import { TEST_FILE } from "../../reader/folder/documents.js";
import { Folder, type FolderEntry } from "../../reader/folder/folder.js";
import { Ignored } from "../../reader/folder/ignored.js";
import { MANIFEST } from "../../reader/manifest/manifest.js";
import { isInside, isPassedOver } from "../../trees/paths.js";
import type { FileTree } from "../../trees/tree.js";

export interface TestFiles {
  /** How to read each test file and each file of snapshots, in order of path. */
  files: Map<string, () => Buffer>;
  /** Folders with a manifest of their own. Their tests use the names that their prompts have alone. */
  libraries: string[];
}

/** A hidden folder is searched only on the way to one of `promptFolders`, such as `.claude/commands`. */
export async function findTests(tree: FileTree, promptFolders: readonly string[]): Promise<TestFiles> {
  const folder = new Folder(tree, tree.root, () => false);
  const ignored = await Ignored.of(tree);
  const found: TestFiles = { files: new Map(), libraries: [] };
  const search = (parent: FolderEntry): void => {
    for (const item of folder.list(parent).values()) {
      const isTest = item.kind === "file" && TEST_FILE.test(item.name);
      const isRealFolder = item.kind === "folder" && item.real === `${parent.real}/${item.name}`;
      if (!isTest && !isRealFolder) continue;
      if (isPassedOver(item.name) && !promptFolders.some((path) => isInside(path, item.path))) continue;
      if (isTest) found.files.set(item.path, () => folder.read(item));
      else if (ignored.has(item, folder.root)) continue;
      else if (folder.list(item).has(MANIFEST)) found.libraries.push(item.path);
      else search(item);
    }
  };
  search(folder.root);
  return found;
}
