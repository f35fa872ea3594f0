import { cacheHints, type Lists, type Row } from "../core/list-method.js";
import type { Method, Methods } from "../core/method.js";
import { type Resolver, resourceNotFound } from "../core/resolver.js";
import { stringParam } from "../protocol/guards.js";
import type { ReadResourceResult } from "../protocol/types.js";
import type { Listed } from "../sources/entry.js";
import { isPluginSubagent, otherFiles } from "../sources/library.js";
import type { Located } from "../sources/view.js";
import { andThen } from "../support/maybe-promise.js";
import {
  contentsOfFile,
  listingOfFile,
  otherFileRows,
  placeOfOtherFile,
  placeOfSkill,
  skillRows,
} from "./bundle-files.js";
import { componentRows, placeOfComponent } from "./components.js";
import { toReadResult } from "./result.js";

export function resourceMethods(resolver: Resolver, lists: Lists): Methods {
  const listResources = lists.method({
    field: "resources",
    keyField: "uri",
    rows(call, { quirks }) {
      const bundles = resolver.list("bundle", call);
      return [
        ...rowsOf(resolver.list("resource", call)),
        ...skillRows(bundles, (name, skill) => listingOfFile(name, skill, skill.files[0])),
        ...componentRows(resolver, call),
        ...(quirks.readsOnlyListed ? otherFileRows(bundles) : []),
      ].sort((a, b) => (a.place < b.place ? -1 : 1));
    },
    placeOf: (uri, call) =>
      resolver.placeOf("resource", uri, call) ??
      placeOfSkill(uri, resolver, call) ??
      placeOfComponent(uri, resolver, call) ??
      placeOfOtherFile(uri, resolver, call),
  });

  const listTemplates = lists.method({
    field: "resourceTemplates",
    keyField: "uriTemplate",
    rows: (call) => rowsOf(resolver.list("template", call)),
    placeOf: (uriTemplate, call) => resolver.placeOf("template", uriTemplate, call),
  });

  const read: Method<Located> = {
    asks: true,
    resolve(params, call, invoker) {
      const uri = stringParam(params.uri, "uri");
      const located = resolver.locate(uri, call);
      if (invoker === "model" && !goesWithPrompt(located)) throw resourceNotFound(uri);
      return located;
    },

    run(located, params, ctx) {
      const uri = params.uri as string;
      if ("file" in located) return { contents: [contentsOfFile(uri, located.file)] };
      const { item } = located.entry;
      return andThen(item.read(uri, located.params, ctx), (output) => {
        if (output === undefined || output === null) throw resourceNotFound(uri);
        return toReadResult(output, uri, item.listing.mimeType);
      });
    },

    // A handler can answer each caller differently, so unless it says otherwise no shared cache may keep what it gave.
    finish(result, { entry: { item } }, call) {
      const { ttlMs, cacheScope } = result as ReadResourceResult;
      const hints = cacheHints(call, "ttlMs" in item ? item.ttlMs : 0, false);
      const isRestricted = call.rulesPassed !== undefined;
      const scope = isRestricted ? hints.cacheScope : (cacheScope ?? hints.cacheScope);
      return { ...result, ttlMs: ttlMs ?? hints.ttlMs, cacheScope: scope };
    },
  };

  return { "resources/list": listResources, "resources/templates/list": listTemplates, "resources/read": read };
}

/** The server's own tool reads nothing else. A model gets a skill itself as a prompt, if it may. */
function goesWithPrompt(located: Located): boolean {
  if (!("file" in located)) return false;
  const { item } = located.entry;
  return "kind" in item ? isPluginSubagent(item) : otherFiles(item).includes(located.file);
}

function rowsOf(listed: readonly Listed<"resource" | "template">[]): Row[] {
  return listed
    .filter(({ entry }) => entry.item.listed !== false)
    .map(({ name, entry }) => ({ key: name, place: entry.place, listing: () => entry.item.listing }));
}
