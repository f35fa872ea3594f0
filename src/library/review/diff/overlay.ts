import type { FileTree } from "../../trees/tree.js";

export type TreeReader = Pick<FileTree, "list" | "read" | "isExecutable" | "follow">;

/** A tree that stands where `tree` does, but gives some answers of its own. It has failed if any of `others` has. */
export function overlay(tree: FileTree, own: Partial<TreeReader>, others: readonly FileTree[] = []): FileTree {
  const { root, location, commit, isOnThisMachine } = tree;
  return {
    root,
    location,
    commit,
    isOnThisMachine,
    get failure() {
      return [tree, ...others].find(({ failure }) => failure)?.failure;
    },
    list: (folder) => tree.list(folder),
    read: (file) => tree.read(file),
    isExecutable: (file) => tree.isExecutable(file),
    follow: (link) => tree.follow(link),
    ...own,
  };
}
