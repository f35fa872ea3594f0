// `cuecard.yaml`. It decides who sees what, so anything in it that is not understood is an error.

import type { AccessRules } from "../../../framework/access/rule.js";
import { isObject } from "../../../framework/protocol/guards.js";
import type { JsonObject } from "../../../framework/protocol/types.js";
import { messageOf, must } from "../../../framework/support/errors.js";
import { refuseUnknownKeys } from "../../../framework/support/keys.js";
import { didYouMean } from "../../../framework/support/text.js";
import { PROBLEM_IDS } from "../../formats/problem-ids.js";
import { FileError } from "../../formats/report.js";
import { decode, lineAt } from "../../formats/text.js";
import { checkRef, remoteOf } from "../../trees/git/remote.js";
import { resolveInside } from "../../trees/paths.js";
import type { SourceOptions } from "../options.js";

export interface SourceSpec extends SourceOptions {
  path?: string;
  git?: string;
  ref?: string;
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
  sources?: Readonly<Record<string, SourceSpec>>;
  aliases?: Readonly<Record<string, string>>;
  channels?: Readonly<Record<string, ChannelSpec>>;
  ignore?: readonly string[];
  lineOf(...path: PropertyKey[]): number;
}

/** Gives the value as it is to be used, or throws what is wrong with it. */
type Check = (value: unknown, path: string[]) => unknown;

class Fault extends Error {
  constructor(
    readonly path: string[],
    message: string,
  ) {
    super(message);
  }
}

const NAME = /^[\p{L}_][\p{L}\p{M}\p{N}_-]*$/u;
const SYNONYMS = { url: "git", branch: "ref", tag: "ref" };
const PREFIX = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]*$/u;

const text = (value: unknown): string => {
  must(typeof value !== "number", "must be text; put it in quotes");
  must(typeof value === "string" && value.trim() !== "", "must be text");
  return value as string;
};
/** As in a header: a list, or names with commas between them. */
const names = (value: unknown): string[] => {
  const list = typeof value === "string" ? value.split(",") : value;
  const isName = (name: unknown): boolean => typeof name === "number" || (typeof name === "string" && /\S/.test(name));
  must(Array.isArray(list) && list.every(isName), "must be a list of names");
  return (list as unknown[]).map((name) => String(name).trim());
};
const ref = (value: unknown): string => checkRef(Number.isInteger(value) ? String(value) : text(value));
const ids = (value: unknown): string[] =>
  names(value).map((id) => {
    must((PROBLEM_IDS as readonly string[]).includes(id), `has '${id}', which is no id.${didYouMean(id, PROBLEM_IDS)}`);
    return id;
  });

const OPTION_CHECKS: Record<keyof SourceOptions, Check> = {
  prefix: (value) => {
    must(value === false || (typeof value === "string" && PREFIX.test(value)), "must be false, or a name");
    return value;
  },
  roles: names,
  permissions: names,
  include: names,
  exclude: names,
  links: (value) => {
    must(typeof value === "boolean", "must be true or false");
    return value;
  },
};

const source = fields({ path: text, git: text, ref, ...OPTION_CHECKS, ignore: ids }, (spec: SourceSpec) => {
  must(spec.path !== undefined || spec.git !== undefined, "needs 'path' or 'git'");
  must(spec.git !== undefined || spec.ref === undefined, "has 'ref', which needs 'git'");
  must(spec.git === undefined || !spec.links, "has 'links', which is only for a local source");
  must(resolveInside("", spec.path ?? "") !== undefined, "has a 'path' that leads outside; use a link, and 'links'");
  if (spec.git !== undefined && !isLocalPath(spec.git)) remoteOf(spec.git);
});
const channel = fields({ ref, users: names, roles: names }, (spec: ChannelSpec) => {
  must(spec.ref !== undefined, "needs 'ref'");
  must(spec.users !== undefined || spec.roles !== undefined, "needs 'users' or 'roles'");
});
const manifest = fields({
  name: text,
  roles: names,
  sources: mapOf(source, NAME),
  aliases: mapOf(text, /^\S+$/),
  channels: mapOf(channel, /^(?!stable$)[\p{L}_][\p{L}\p{N}_.-]*$/u),
  ignore: ids,
});

export const SOURCE_OPTIONS: string[] = Object.keys(OPTION_CHECKS);

/** For the options of `loadPrompts`. Those that are not a source's are left alone. */
export function checkSourceOptions(options: SourceOptions): SourceOptions {
  const own = Object.entries(options).filter(([key, value]) => SOURCE_OPTIONS.includes(key) && value !== undefined);
  return fields(OPTION_CHECKS)(Object.fromEntries(own), []) as SourceOptions;
}

export function isLocalPath(git: string): boolean {
  return /^(?:\.{0,2}\/|\.{1,2}$|[a-z]:[/\\])/i.test(git);
}

/** Throws a `FileError` with the line. */
export async function parseManifest(bytes: Buffer): Promise<Manifest> {
  const { parseYaml, lineOfPath } = await import("../../formats/yaml.js");
  const yaml = decode(bytes);
  const lineOf = (...path: PropertyKey[]): number => lineOfPath(yaml, path);
  const pasted = /^[^#\n]*\u00a0/m.exec(yaml);
  if (pasted) {
    const message = "this line has a no-break space, as text from a web page may; type a plain one";
    throw new FileError("bad-manifest", message, lineAt(yaml, pasted.index));
  }
  const value = parseYaml(yaml);
  if (value === undefined || value === null) throw new FileError("bad-manifest", "the manifest is empty");
  try {
    const parsed: Manifest = { ...(manifest(value, []) as JsonObject), lineOf };
    refuseOutdentedRule(parsed, yaml);
    for (const kind of ["sources", "channels"] as const) {
      for (const [name, { roles }] of Object.entries<AccessRules>(parsed[kind] ?? {})) {
        const complaint = unknownRole(roles, parsed.roles ? [parsed.roles] : []);
        if (complaint) throw new FileError("unknown-role", complaint, lineOf(kind, name, "roles"));
      }
    }
    return parsed;
  } catch (error) {
    throw error instanceof Fault ? new FileError("bad-manifest", error.message, lineOf(...error.path)) : error;
  }
}

/** Right below a source's last line, `roles` may be that source's rule, which has lost its indent. */
function refuseOutdentedRule(parsed: Manifest, yaml: string): void {
  const keys = Object.keys(parsed);
  const [name, last] = Object.entries(parsed.sources ?? {}).at(-1) ?? [];
  if (keys[keys.indexOf("roles") - 1] !== "sources" || !last || last.roles) return;
  const line = parsed.lineOf("roles");
  const above = yaml.split("\n", line - 1).findLast((each) => !/^\s*#/.test(each)) ?? "";
  if (!/^[ \t]+[^\s].*(?<![\s},])\s*$/.test(above)) return;
  const complaint = `here 'roles' lists the roles that there are, and restricts nobody; indent it to make it the rule of '${name}', or move it above 'sources'`;
  throw new Fault(["roles"], complaint);
}

/** A complaint, if a rule has a role that one of the `known` lists lacks. */
export function unknownRole(
  roles: readonly string[] | undefined,
  known: readonly (readonly string[])[],
): string | undefined {
  for (const list of known) {
    const role = roles?.find((each) => !list.includes(each));
    if (role !== undefined) return `the role '${role}' is not among the manifest's roles.${didYouMean(role, list)}`;
  }
  return undefined;
}

function fields<Value>(checks: Record<string, Check>, checkWhole?: (value: Value) => void): Check {
  return (value, path) => {
    if (!isObject(value))
      throw new Fault(path, `${label(path)} must be a map with keys such as '${Object.keys(checks)[0]}'`);
    const entries = Object.entries(value).map(([key, member]) => {
      try {
        refuseUnknownKeys({ [key]: member }, Object.keys(checks), SYNONYMS, "key");
      } catch (error) {
        throw new Fault([...path, key], messageOf(error));
      }
      return [key, at([...path, key], () => checks[key]?.(member, [...path, key]))];
    });
    const checked = Object.fromEntries(entries);
    at(path, () => checkWhole?.(checked));
    return checked;
  };
}

/** A name cannot be a number, which JavaScript would move to the front: the order of sources and channels matters. */
function mapOf(check: Check, name: RegExp): Check {
  return (value, path) => {
    must(isObject(value), "must be a map, from each name to its settings");
    const entries = Object.entries(value as JsonObject).map(([key, member]) =>
      at([...path, key], () => {
        must(name.test(key), "cannot have that name; start with a letter, and use letters, digits, '-' and '_'");
        return [key, check(member, [...path, key])];
      }),
    );
    return Object.fromEntries(entries);
  };
}

function at<Value>(path: string[], check: () => Value): Value {
  try {
    return check();
  } catch (error) {
    if (error instanceof Fault) throw error;
    const complaint = messageOf(error);
    throw new Fault(path, `${label(path)}${/^(?:an?|in) /.test(complaint) ? ":" : ""} ${complaint}`);
  }
}

function label(path: string[]): string {
  return path.length > 0 ? `'${path.join(".")}'` : "the manifest";
}
