// Users' programs compile these, so they stand apart from the types that need Node's.

import type { AccessRules } from "../../framework/access/rule.js";

/** What a source and `loadPrompts` both take. */
export interface SourceOptions extends AccessRules {
  /** Serves it to everybody whom the server lets in. A server with keys or OAuth needs this, or a rule. */
  public?: boolean;
  /** More rules, by the path of a file or folder: `{ "commands/pay.md": { roles: ["hr"] } }`. `*` stands for any text. */
  restrict?: Readonly<Record<string, AccessRules>>;
  /** With `"acme"`, the prompt `review` is `acme.review`. */
  prefix?: string | false;
  /** Serves only the items whose name or path one of these matches. `*` stands for any text. */
  include?: readonly string[];
  exclude?: readonly string[];
  /** Follows links that lead out of the folder. */
  links?: boolean;
}

/** What a manifest and `loadPrompts` both take. */
export interface LibraryOptions extends SourceOptions {
  /** More roles for this library, by address or user id: `{ "*@example.com": ["engineer"] }`. */
  people?: Readonly<Record<string, readonly string[]>>;
}
