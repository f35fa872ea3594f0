import { checkoutAt } from "../../trees/git/checkout.js";
import { git } from "../../trees/git/command.js";
import type { CommitTree } from "../../trees/git/commit.js";
import { isInside } from "../../trees/paths.js";
import type { FileTree } from "../../trees/tree.js";
import { overlay, type TreeReader } from "./overlay.js";

/**
 * A folder's past, for a library whose links may lead out of it: to the rest of the repository as it was then, or to
 * files beyond that, which have no past but how they are on `disk`.
 */
export async function withSurroundings(folder: CommitTree, disk: FileTree): Promise<FileTree> {
  const { root, commit } = folder;
  const top = (await git(["-C", root, "rev-parse", "--show-toplevel"])).slice(0, -1);
  const repository = await checkoutAt(top, commit);
  const treeWith = (path: string): FileTree => {
    if (isInside(path, root)) return folder;
    return isInside(path, repository.root) ? repository : disk;
  };
  const reading: TreeReader = {
    list: (path) => treeWith(path).list(path),
    read: (path) => treeWith(path).read(path),
    isExecutable: (path) => treeWith(path).isExecutable(path),
    follow(link) {
      const present = disk.follow(link);
      return repository.follow(link) ?? (present && treeWith(present.path) === disk ? present : undefined);
    },
  };
  return overlay(folder, reading, [repository]);
}
