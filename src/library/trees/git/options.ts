// Users' programs compile this, so it stands apart from the types that need Node's.

export interface MirrorOptions {
  /** Where git's copies are kept. Default: `cuecard` in the user's cache folder. */
  data?: string;
  /** Gets a line every few seconds while a fetch goes on. */
  onProgress?: (line: string) => void;
}
