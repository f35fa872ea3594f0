import { type AccessRules, partsOf } from "../access/rule.js";
import type { SourceLocation } from "../definitions/item.js";
import type {
  Described,
  JsonObject,
  PromptListing,
  ResourceListing,
  ResourceTemplateListing,
  ToolListing,
} from "../protocol/types.js";
import type { CodeKind, Items, Listed } from "../sources/entry.js";
import type { View } from "../sources/view.js";

export interface InspectedItem<Listing extends Described = Described> {
  /** Its name, URI or URI template. */
  key: string;
  listing: Listing;
  /** Its own, or else its source's. */
  roles?: readonly string[];
  permissions?: readonly string[];
  /** All that a caller must meet: its own rule, and those of its source. */
  rules: AccessRules[];
  inputSchema?: JsonObject;
  source?: SourceLocation;
}

/** Everything that a server has, whoever may see it. */
export interface Inventory {
  prompts: InspectedItem<PromptListing>[];
  tools: InspectedItem<ToolListing>[];
  resources: InspectedItem<ResourceListing>[];
  resourceTemplates: InspectedItem<ResourceTemplateListing>[];
}

const FRAME = /^\s+at (?:async )?(?:.*? \()?(.+?):(\d+):\d+\)?$/gm;

export function inventoryOf(everything: View): Inventory {
  return {
    prompts: everything.list("prompt").map(inspect<"prompt">),
    tools: everything.list("tool").map(inspect<"tool">),
    resources: everything.list("resource").map(inspect<"resource">),
    resourceTemplates: everything.list("template").map(inspect<"template">),
  };
}

function inspect<K extends CodeKind>({ name, entry }: Listed<K>): InspectedItem<Items[K]["listing"]> {
  const { listing, input, origin } = entry.item;
  const rules = partsOf(entry.rule);
  return {
    key: name,
    listing: entry.prompt ? { ...listing, name } : listing,
    roles: rules.find(({ roles }) => roles)?.roles,
    permissions: rules.find(({ permissions }) => permissions)?.permissions,
    rules,
    // Getters, since a library can have thousands of items and each of these takes work.
    get inputSchema() {
      return input?.jsonSchema;
    },
    get source() {
      return origin instanceof Error ? firstFrameOutside(origin.stack ?? "") : origin;
    },
  };
}

/** The stack starts in Cuecard's bundle, which has several chunks. The first frame elsewhere is the program's. */
function firstFrameOutside(stack: string): SourceLocation | undefined {
  const frames = [...stack.matchAll(FRAME)];
  const bundle = frames[0]?.[1]?.replace(/(?<=\/chunks\/)[^/]+$/, "") ?? "";
  const [, file, line] = frames.find((frame) => !frame[1]?.startsWith(bundle)) ?? [];
  if (!file) return undefined;
  return { file: file.startsWith("file:") ? decodeURIComponent(new URL(file).pathname) : file, line: Number(line) };
}
