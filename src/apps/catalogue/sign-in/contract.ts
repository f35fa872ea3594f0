// What the routes under /catalogue/keys tell the page. A refusal is plain text, for the visitor to read.

/**
 * `GET /catalogue/keys` lists the visitor's, the newest first. With `?all=true`, an admin gets everybody's.
 * `POST /catalogue/keys/end` with `{ id }` ends one, after which it is listed no more.
 */
export interface PersonalKey {
  id: string;
  /** What its owner has called it, such as "Claude Code". */
  label: string;
  owner: { userId: string; name?: string; email?: string };
  /** In ISO 8601, like the other times. */
  created: string;
  /** Set at once by the first request that brings the key, and from then on right to the hour. */
  lastUsed?: string;
  /** Set unless the issuer keeps it alive. It may be past. Its owner's next sign-in renews the key. */
  expires?: string;
}

/** What `POST /catalogue/keys` with `{ label }` gives. This is the one time that `key` is seen. */
export interface NewPersonalKey extends PersonalKey {
  key: string;
}
