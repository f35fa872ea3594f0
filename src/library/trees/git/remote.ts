import { pathToFileURL } from "node:url";

/** Where a repository is. */
export interface Remote {
  /** For git alone, since it may hold a credential. */
  readonly url: string;
  /** Without any credential: for messages, files and names. */
  readonly shown: string;
  readonly secrets: readonly string[];
  readonly isOnThisMachine: boolean;
}

const URL_PARTS = /^(https?|ssh|git|file):\/\/(?:([^/]*)@)?([^?#]+)(\?.*)?$/i;
/** As in `git@example.com:acme/prompts.git`. */
const SCP_FORM = /^\w[\w.-]*@\w[\w.-]*:(?![-:])/;
/** What `git check-ref-format` refuses, and what git would read as an option or a refspec. */
const NOT_A_REF = /^$|^[-+/.]|[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|[/.]$/u;

/** A message never repeats a URL that is refused, since a credential in it cannot be told from the rest. */
export function parseRemote(written: string): Remote {
  const url = written.replace(/^git\+/, "");
  if (/\p{Cc}/u.test(url)) throw new Error("a git URL cannot hold a control character");
  if (SCP_FORM.test(url)) return { url, shown: url, secrets: [], isOnThisMachine: false };
  const [, scheme = "", login, place = "", query] = URL_PARTS.exec(url) ?? [];
  if (!scheme) throw new Error("a git URL starts with https://, ssh://, file:// or USER@HOST:, and has no '#'");
  const isOnThisMachine = scheme.toLowerCase() === "file";
  if (place.startsWith("-") || login?.startsWith("-")) throw new Error("a git URL's host cannot start with '-'");
  if (!isOnThisMachine && (!/^(?:\[[\da-f:.]+\]|[^/:]+)(?::\d+)?(?:\/|$)/i.test(place) || query?.includes("@"))) {
    throw new Error("a git URL needs a host and a path; in a password, write '/' as %2F and '?' as %3F");
  }
  // Over ssh a user's name is no secret, and chooses the account. Elsewhere it is often a token.
  const user = /^ssh$/i.test(scheme) && login && !login.includes(":") ? `${login}@` : "";
  const credentials = user ? [] : [login, login?.split(":").at(-1)];
  const hidden = [...credentials, query?.slice(1)];
  const secrets = hidden.flatMap((secret) => (secret ? [secret, decoded(secret)] : []));
  return { url, shown: `${scheme}://${user}${place}`, secrets, isOnThisMachine };
}

export function localRemote(path: string): Remote {
  return parseRemote(pathToFileURL(path).href);
}

export function checkRef(ref: string): string {
  if (NOT_A_REF.test(ref)) throw new Error("a ref is the name of a branch or tag, or a commit's full hash");
  return ref;
}

export function isCommitHash(text: string): boolean {
  return /^(?:[\da-f]{40}|[\da-f]{64})$/.test(text);
}

/** Splits `git+https://example.com/prompts.git#main`. Without a ref, it means the remote's default branch. */
export function parseGitTarget(target: string): { remote: Remote; ref: string } {
  const [url = "", ...rest] = target.split("#");
  // A '#' in a password would leave the first half of it looking like a host.
  if (rest.length > 0 && rest.join("#").includes("@") && !/:\/\/.*\/./.test(url)) {
    throw new Error("in a git URL's password, write '#' as %23");
  }
  return { remote: parseRemote(url), ref: checkRef(rest.join("#") || "HEAD") };
}

function decoded(text: string): string {
  return new URLSearchParams(`text=${text.replace(/[&+]/g, encodeURIComponent)}`).get("text") ?? text;
}
