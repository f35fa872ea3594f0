// The extension `io.modelcontextprotocol/skills`. A skill's files are read as ordinary resources.

import type { Call } from "../core/call.js";
import type { Lists } from "../core/list-method.js";
import type { Method, Methods } from "../core/method.js";
import type { Resolver } from "../core/resolver.js";
import type { Result } from "../protocol/encode.js";
import { EncodedList } from "../protocol/encoded-list.js";
import { MCPError } from "../protocol/errors.js";
import { stringParam } from "../protocol/guards.js";
import type { JsonObject, ResourceListing } from "../protocol/types.js";
import { listingOfFile, placeOfSkill, SKILL_FILE, skillNameIn, skillRows } from "../resources/bundle-files.js";
import { bundleUri, readingsOf } from "../sources/bundle-uri.js";
import { type Bundle, isSkill, type Skill } from "../sources/library.js";

export const SKILLS_SETTINGS = { directoryRead: true };
export const SKILL_METHOD_NAMES = ["skills/list", "skills/get", "resources/directory/read"];

export function skillMethods(resolver: Resolver, lists: Lists): Methods {
  const list = lists.method({
    field: "skills",
    keyField: "uri",
    rows: (call) => skillRows(resolver.list("bundle", call), entryOf),
    placeOf: (uri, call) => placeOfSkill(uri, resolver, call),
  });

  const get: Method<{ name: string; skill: Skill }> = {
    resolve(params, call) {
      const name = skillNameIn(stringParam(params.uri, "uri"));
      const skill = name === undefined ? undefined : resolver.find("bundle", name, call)?.item;
      if (name && skill && isSkill(skill)) return { name, skill };
      throw new MCPError("There is no skill at that URI");
    },
    run: ({ name, skill }) => ({ skill: entryOf(name, skill) }),
    finish: uncacheable,
  };

  const readDirectory: Method<ResourceListing[]> = {
    resolve: ({ uri, cursor }, call) => {
      // A folder is listed in one page, so no cursor can be one of ours.
      if (cursor !== undefined && cursor !== null) throw new MCPError("Invalid cursor");
      return childrenAt(stringParam(uri, "uri"), resolver, call);
    },
    run: (resources) => ({ resources }),
    finish: uncacheable,
  };

  return {
    "skills/list": { ...list, finish: uncacheable },
    "skills/get": get,
    "resources/directory/read": readDirectory,
  };
}

function entryOf(name: string, { frontmatter, files }: Skill): JsonObject {
  const resources = files.map(({ path, digest, bytes }) => ({
    uri: bundleUri(name, path),
    digest,
    size: bytes.length,
  }));
  return { uri: bundleUri(name, SKILL_FILE), frontmatter, resources };
}

function childrenAt(uri: string, resolver: Resolver, call: Call): ResourceListing[] {
  for (const { name, path } of readingsOf(uri.replace(/\/$/, ""))) {
    const bundle = resolver.find("bundle", name, call)?.item;
    const children = bundle ? childrenOf(name, bundle, path && `${path}/`) : [];
    if (children.length > 0) return children;
  }
  throw new MCPError("There is no folder at that URI");
}

function childrenOf(bundleName: string, bundle: Bundle, folder: string): ResourceListing[] {
  const children = new Map<string, ResourceListing>();
  for (const file of bundle.files.filter(({ path }) => path.startsWith(folder))) {
    const [name = "", below] = file.path.slice(folder.length).split("/");
    const subfolder = { uri: bundleUri(bundleName, folder + name), name, mimeType: "inode/directory" };
    children.set(name, below === undefined ? listingOfFile(bundleName, bundle, file) : subfolder);
  }
  return [...children.values()];
}

/** Files may change at any time, and a shared cache must not tell a restricted skill from an unknown one. */
function uncacheable(result: Result): Result {
  const hints = { ttlMs: 0, cacheScope: "private" };
  if (!(result instanceof EncodedList)) return { ...result, ...hints };
  return new EncodedList(result.field, result.tail, { ...result.extras, ...hints });
}
