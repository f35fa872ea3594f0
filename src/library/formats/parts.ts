// What a body means, whichever dialect it is in. Rendering and converting both start from this.

/** Where a value goes. */
export interface Slot {
  kind: "slot";
  /** The argument that fills it. */
  name: string;
  /** Set if it takes one word of that argument, counted from 0. */
  word?: number;
  /** Set if the words after that one go with it. */
  takesRest?: boolean;
  /** Default: nothing. */
  whenAbsent?: string;
  /** Set if the value is quoted for a shell: to the quote that is open where it stands, which may be none. */
  openQuote?: string;
  /** Set for a value that has no placeholder, and follows the text so that it is not lost: to what goes before it. */
  lead?: string;
}

/** A command whose output the host would put in its place. */
interface Shell {
  kind: "shell";
  parts: BodyPart[];
}

/** A file of the user's that the host would attach. */
interface FileReference {
  kind: "file";
  path: string;
  written: string;
}

/** A string is only text, whatever it looks like. */
export type BodyPart = string | Slot | Shell | FileReference;
