// `cuecard.yaml`. It decides who sees what, so anything in it that is not understood is an error.

import { type AccessRules, isRestricted } from "../../../framework/access/rule.js";
import type { Source } from "../../../framework/sources/library.js";
import { must } from "../../../framework/support/errors.js";
import { didYouMean } from "../../../framework/support/text.js";
import { PROBLEM_IDS, RETIRED_IDS } from "../../formats/problem-ids.js";
import { FileError } from "../../formats/report.js";
import { decode, lineAt } from "../../formats/text.js";
import { lineOfPath, parseYaml } from "../../formats/yaml.js";
import { checkRef, parseRemote } from "../../trees/git/remote.js";
import { resolveInside } from "../../trees/paths.js";
import type { LibraryOptions, SourceOptions } from "../options.js";
import { type Check, Complaint, fields, flag, mapOf, names, namesAmong, text } from "./checks.js";

export const MANIFEST = "cuecard.yaml";

export interface SourceSpec extends SourceOptions {
  path?: string;
  git?: string;
  ref?: string;
  allow?: Source["allow"];
  optional?: boolean;
  ignore?: readonly string[];
}

export interface ChannelSpec {
  ref: string;
  users?: readonly string[];
  roles?: readonly string[];
}

export interface Manifest {
  name?: string;
  roles?: readonly string[];
  people?: LibraryOptions["people"];
  sources?: Readonly<Record<string, SourceSpec>>;
  aliases?: Readonly<Record<string, string>>;
  channels?: Readonly<Record<string, ChannelSpec>>;
  usage?: boolean;
  ignore?: readonly string[];
  lineOf(...keys: PropertyKey[]): number;
}

// A name cannot be a number, which JavaScript would move to the front: the order of sources and channels matters.
const SOURCE_NAME = /^[\p{L}_][\p{L}\p{M}\p{N}_-]*$/u;
const CHANNEL_NAME = /^(?!stable$)[\p{L}_][\p{L}\p{N}_.-]*$/u;
const NAME_ADVICE = "start with a letter, and use letters, digits, '-' and '_'";
const PREFIX = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]*$/u;
const PERSON = /^(?:[^\s@]+@[^\s@*]+|[^@*]+)$/;

const ref: Check = (value) => checkRef(Number.isInteger(value) ? String(value) : text(value));
const ids = namesAmong([...PROBLEM_IDS, ...RETIRED_IDS], "id");
const people = mapOf(names, PERSON, "write an address, '*@' and a domain, or a user id");
const rule = fields({ roles: names, permissions: names }, (value: AccessRules) => {
  must(isRestricted(value), "needs 'roles' or 'permissions'");
});

const OPTION_CHECKS: Record<keyof SourceOptions, Check> = {
  prefix: (value) => {
    must(value === false || (typeof value === "string" && PREFIX.test(value)), "must be false, or a name");
    return value;
  },
  public: flag,
  roles: names,
  permissions: names,
  restrict: mapOf(rule, /^(?![/\\]|(?:.*[/\\])?\.\.(?:[/\\]|$))./, "write a path from the source's folder"),
  include: names,
  exclude: names,
  links: flag,
};

const source = fields(
  {
    path: text,
    git: text,
    ref,
    ...OPTION_CHECKS,
    allow: namesAmong(["hooks", "mcp"], "kind that needs it"),
    optional: flag,
    ignore: ids,
  },
  (spec: SourceSpec) => {
    must(spec.path !== undefined || spec.git !== undefined, "needs 'path' or 'git'");
    must(spec.git !== undefined || spec.ref === undefined, "has 'ref', which needs 'git'");
    must(spec.git === undefined || !spec.links, "has 'links', which is only for a local source");
    must(resolveInside("", spec.path ?? "") !== undefined, "has a 'path' that leads outside; use a link, and 'links'");
    must(!(spec.public && isRestricted(spec)), "has a rule and 'public: true'; remove one");
    if (spec.git !== undefined && !isLocalPath(spec.git)) parseRemote(spec.git);
  },
);
const channel = fields({ ref, users: names, roles: names }, (spec: ChannelSpec) => {
  must(spec.ref !== undefined, "needs 'ref'");
  must(spec.users !== undefined || spec.roles !== undefined, "needs 'users' or 'roles'");
});
const manifest = fields({
  name: text,
  roles: names,
  people,
  sources: mapOf(source, SOURCE_NAME, NAME_ADVICE),
  aliases: mapOf(text, /^\S+$/, "leave out the spaces"),
  channels: mapOf(channel, CHANNEL_NAME, NAME_ADVICE),
  usage: flag,
  ignore: ids,
});

export const LIBRARY_OPTIONS: string[] = [...Object.keys(OPTION_CHECKS), "people"];

/** For the options of `loadPrompts`. Those that are not a library's are left out. */
export function checkLibraryOptions(options: LibraryOptions): LibraryOptions {
  const own = Object.entries(options).filter(([key, value]) => LIBRARY_OPTIONS.includes(key) && value !== undefined);
  const checked = fields({ ...OPTION_CHECKS, people })(Object.fromEntries(own), []) as LibraryOptions;
  if (checked.public && isRestricted(checked)) throw new TypeError("Give 'public' or a rule, and not both");
  return checked;
}

export function isLocalPath(git: string): boolean {
  return /^(?:\.{0,2}\/|\.{1,2}$|[a-z]:[/\\])/i.test(git);
}

/** Throws a `FileError` with the line. */
export function parseManifest(bytes: Buffer): Manifest {
  const yaml = decode(bytes);
  const lineOf = (...keys: PropertyKey[]): number => lineOfPath(yaml, keys);
  const pasted = /^[^#\n]*\u00a0/m.exec(yaml);
  if (pasted) {
    const message = "this line has a no-break space, as text from a web page may; type a plain one";
    throw new FileError("bad-manifest", message, lineAt(yaml, pasted.index));
  }
  const value = parseYaml(yaml);
  if (value === undefined) throw new FileError("bad-manifest", "the manifest is empty");
  let parsed: Manifest;
  try {
    parsed = { ...(manifest(value, []) as object), lineOf };
  } catch (error) {
    throw error instanceof Complaint ? new FileError("bad-manifest", error.message, lineOf(...error.keys)) : error;
  }
  for (const [keys, roles] of rolesNamedIn(parsed)) {
    const complaint = unknownRole(roles, parsed.roles);
    if (complaint) throw new FileError("unknown-role", complaint, lineOf(...keys));
  }
  return parsed;
}

/** A complaint, if the manifest lists its roles, and lacks one of these. */
export function unknownRole(roles: AccessRules["roles"], known: Manifest["roles"]): string | undefined {
  const role = known && roles?.find((each) => !known.includes(each));
  return known && role && `the role '${role}' is not among the manifest's roles.${didYouMean(role, known)}`;
}

function* rolesNamedIn({
  people = {},
  sources = {},
  channels = {},
}: Manifest): Generator<[string[], AccessRules["roles"]]> {
  for (const [person, roles] of Object.entries(people)) yield [["people", person], roles];
  for (const [name, { roles }] of Object.entries(channels)) yield [["channels", name, "roles"], roles];
  for (const [name, { roles, restrict = {} }] of Object.entries(sources)) {
    yield [["sources", name, "roles"], roles];
    for (const [path, entry] of Object.entries(restrict)) yield [["sources", name, "restrict", path], entry.roles];
  }
}
