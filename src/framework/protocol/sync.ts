// Cuecard's own extension, through which `cuecard sync` gets prompts and skills as their authors wrote them.

export const SYNC_EXTENSION = "cuecard/sync";
/**
 * Gives `{ items, tag }`: all that the caller may see. If the parameter `unless` is that tag, the items are left out.
 * With `incomplete: true`, the server could not read all of its library.
 */
export const SYNC_LIST = "cuecard/sync/list";
/** Takes `{ digests }`, and gives `{ contents }`: for each, its bytes in Base64, or null if the caller has no such file. */
export const SYNC_READ = "cuecard/sync/read";

/** What one read may ask for. */
export const MOST_DIGESTS = 4096;
export const MOST_READ_BYTES = 32 * 2 ** 20;

export interface SyncItem {
  /** Where it comes from: the path of its file in the library, or a URI. */
  id: string;
  kind: "prompt" | "skill";
  /** As the caller's lists have it. */
  name: string;
  dialect: string;
  /** A prompt's one file, or a skill's SKILL.md and then the rest. Empty if there is a `reason`. */
  files: SyncFile[];
  /** For a SKILL.md whose header is served mended: the file as it was written. */
  original?: SyncFile;
  /** Why it cannot be a file, as a clause: "it is defined in code". */
  reason?: string;
}

export interface SyncFile {
  /** With forward slashes. */
  path: string;
  /** `sha256:…` */
  digest: string;
  size: number;
  executable?: true;
}
