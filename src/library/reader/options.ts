// Users' programs compile these, so they stand apart from the types that need Node's.

import type { AccessRules } from "../../framework/access/rule.js";

/** What a source and `loadPrompts` both take. */
export interface SourceOptions extends AccessRules {
  /** With `"acme"`, the prompt `review` is `acme.review`. */
  prefix?: string | false;
  /** Serves only the prompts that one of these matches. `*` stands for any text. */
  include?: readonly string[];
  exclude?: readonly string[];
  /** Follows links that lead out of the folder. */
  links?: boolean;
}
