// What a schema library knows and JSON Schema cannot say rides in keywords of Cuecard's own. Every library carries
// keywords through its wrappers, so there is no need to know how each of them wraps. They are never published.

/** The id of the suggestions that `completable()` was given. */
export const SUGGESTIONS = "x-cuecard-suggestions";

/** The schema wants the text that was sent: `"always"`, or `"fallback"` when it cannot be decoded. */
export const TAKES_TEXT = "x-cuecard-takes-text";

/** The name of a type that no JSON value has, such as `set`. */
export const NOT_JSON = "x-cuecard-not-json";

export const OWN_KEYWORDS: readonly string[] = [SUGGESTIONS, TAKES_TEXT, NOT_JSON];
