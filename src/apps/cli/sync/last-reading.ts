// The share that a large folder gave last time. While nothing that was read has changed, it need not be read again.

import { hash } from "node:crypto";
import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Share } from "../../../framework/share/share.js";
import { readStored, replaceFile } from "../../../framework/storage/stored.js";
import { askGit } from "../../../library/reader/folder/ignored.js";
import { dataFolder } from "../../../library/trees/data-folder.js";
import { DiskTree, isUnchanged, type Stamps } from "../../../library/trees/disk.js";
import { installation } from "../installation.js";

const FORMAT_VERSION = 1;
/** A smaller folder is read in a moment. */
const LEAST_PATHS = 500;

export class LastReading {
  readonly #path: string;
  readonly #inputs: string;

  /** `folder` is absolute, and `settings` is all else that the command was told and that the share depends on. */
  static async open(folder: string, settings: unknown, data: string | undefined): Promise<LastReading> {
    const git = await askGit(new DiskTree(folder));
    const build = [installation.version, statSync(installation.script).ctimeMs];
    const inputs = JSON.stringify([settings, build, git?.personalFile, [...(git?.tracked ?? [])]]);
    return new LastReading(locate(folder, data), hash("sha256", inputs));
  }

  static forget(folder: string, data: string | undefined): void {
    rmSync(locate(folder, data), { force: true });
  }

  private constructor(path: string, inputs: string) {
    this.#path = path;
    this.#inputs = inputs;
  }

  recall(): Share | undefined {
    try {
      const stored = readStored(this.#path, FORMAT_VERSION);
      return stored?.inputs === this.#inputs && isUnchanged(stored.stamps as Stamps)
        ? (stored.share as Share)
        : undefined;
    } catch {
      // It is only a cache.
      return undefined;
    }
  }

  keep(tree: DiskTree, share: Share): void {
    const stamps = tree.stamps();
    if (!stamps || stamps.entries.length < LEAST_PATHS) return;
    try {
      replaceFile(this.#path, JSON.stringify({ version: FORMAT_VERSION, inputs: this.#inputs, stamps, share }), 0o600);
    } catch {
      // Without it, the next run is only slower.
    }
  }
}

function locate(folder: string, data: string | undefined): string {
  return join(dataFolder(data), "readings", `${hash("sha256", folder).slice(0, 24)}.json`);
}
