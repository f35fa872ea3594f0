import { error } from "../content/helpers.js";
import type { Call } from "../core/call.js";
import { requireTasks, takesTasks } from "../core/client.js";
import type { Lists } from "../core/list-method.js";
import type { Method, Methods } from "../core/method.js";
import type { Resolver } from "../core/resolver.js";
import { checkMirroredParams } from "../definitions/mirrored-params.js";
import type { ToolItem } from "../definitions/tool.js";
import { objectParam, stringParam } from "../protocol/guards.js";
import { OwnMetaKey } from "../protocol/versions.js";
import { Faults } from "../schema/faults.js";
import { andThen } from "../support/maybe-promise.js";
import { DERIVED_PLACE } from "./derived-tool.js";
import { DerivedTools } from "./derived-tools.js";
import { portableTool } from "./portable-tool.js";
import { SEARCH_TOOL } from "./prompts-as-tools.js";
import { toToolResult } from "./result.js";

export function toolMethods(resolver: Resolver, lists: Lists, startTask: (call: Call) => Promise<void>): Methods {
  const derived = new DerivedTools(resolver);
  const isRefitted = (tool: ToolItem, call: Call): boolean => !!call.fit.key && !!portableTool(tool);

  const list = lists.method({
    field: "tools",
    keyField: "name",
    rows: (call) =>
      [
        ...resolver
          .list("tool", call)
          .filter(({ entry }) => !isRefitted(entry.item, call))
          .map(({ name, entry }) => ({ key: name, place: entry.place, listing: () => entry.item.listing })),
        ...[...derived.of(call).values()].map(({ name, place, listing }) => ({ key: name, place, listing })),
      ].sort((a, b) => (a.place < b.place ? -1 : 1)),
    placeOf(name, call) {
      const place = resolver.placeOf("tool", name, call) ?? derived.of(call).get(name)?.place;
      if (place || call.fit.promptsAsTools !== "each") return place;
      const former = resolver.placeOf("prompt", name, call);
      return former && DERIVED_PLACE + former;
    },
  });

  const callTool: Method<ToolItem> = {
    asks: true,
    receive(params, call) {
      const name = stringParam(params.name, "name");
      const tool = resolver.find("tool", name, call)?.item;
      if (!tool || (!call.forward && isRefitted(tool, call))) {
        return derived.of(call).get(name)?.forwardOf?.(objectParam(params.arguments, "arguments"));
      }
      const { client, transport } = call;
      if (tool.mirrored.length > 0 && client.isModern && transport.header) {
        checkMirroredParams(tool.mirrored, params.arguments, transport.header.bind(transport));
      }
      return undefined;
    },

    resolve(params, call) {
      const name = stringParam(params.name, "name");
      const search = name === SEARCH_TOOL ? derived.of(call).get(name)?.item : undefined;
      return search ?? resolver.require("tool", name, call).item;
    },

    run({ key, input, handler, output, task }, params, ctx, call) {
      if (task === "required") requireTasks(call.client);
      return andThen(input.check(objectParam(params.arguments, "arguments")), (args) => {
        if (args instanceof Faults) {
          return { ...error(args.sentence(`Tool '${key}'`)), _meta: { [OwnMetaKey.issues]: args.issues } };
        }
        const returned =
          task && takesTasks(call.client) ? startTask(call).then(() => handler(args, ctx)) : handler(args, ctx);
        return andThen(returned, (value) => toToolResult(value, output));
      });
    },

    check: (result, call, isMadeForView) => (isMadeForView ? result : derived.checkSearchResult(result, call)),
  };

  return { "tools/list": list, "tools/call": callTool };
}
