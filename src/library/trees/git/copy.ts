// Makes the bare repository of a mirror. It is made aside and then moved into place, so that no process sees half of it.

import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { git } from "./command.js";

/** The folder in a copy that has Cuecard's own files. A new copy takes it over. */
export const RECORDS = "releases";

interface CopyOptions {
  /** History links to the git host by it. Nothing is fetched by it. */
  url: string;
  hash: "sha1" | "sha256";
}

export async function ensureCopy(path: string, options: CopyOptions): Promise<void> {
  if (!existsSync(path)) await makeCopy(path, options, async () => {});
}

/** The old copy stays, unless `fill` succeeds. */
export function replaceCopy(path: string, options: CopyOptions, fill: (fresh: string) => Promise<void>): Promise<void> {
  return makeCopy(path, options, async (fresh, aside) => {
    await fill(fresh);
    if (existsSync(join(path, RECORDS))) await rename(join(path, RECORDS), join(fresh, RECORDS));
    if (existsSync(path)) await rename(path, join(aside, "old"));
  });
}

async function makeCopy(
  path: string,
  { url, hash }: CopyOptions,
  prepare: (fresh: string, aside: string) => Promise<void>,
): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const aside = await mkdtemp(`${path}-`);
  const fresh = join(aside, "new");
  try {
    await mkdir(fresh, { mode: 0o700 });
    await git(["init", "--quiet", "--bare", "--template=", `--object-format=${hash}`, fresh]);
    await git(["--git-dir", fresh, "config", "remote.origin.url", url]);
    await prepare(fresh, aside);
    await rename(fresh, path).catch((error) => {
      // Another process may have made one meanwhile.
      if (!existsSync(path)) throw error;
    });
  } finally {
    await rm(aside, { recursive: true, force: true });
  }
}
