// Cuecard's own extension, through which `cuecard sync` gets a caller's share.

export const SYNC_EXTENSION = "cuecard/sync";
/** Gives a `ListedShare` and its `tag`. If the parameter `unless` is that tag, the share is left out. */
export const SYNC_LIST = "cuecard/sync/list";
/** Takes `{ digests }`, and gives `{ contents }`: for each, its bytes in Base64, or null if the caller has no such file. */
export const SYNC_READ = "cuecard/sync/read";

/** What one read may ask for. */
export const MOST_DIGESTS = 4096;
export const MOST_READ_BYTES = 32 * 2 ** 20;
