import type { Call } from "../core/call.js";
import type { Fit } from "../core/fit.js";
import type { Resolver } from "../core/resolver.js";
import { FILE_TOOL, needsFileTool } from "../prompts/bundle-note.js";
import { isOffered } from "../prompts/methods.js";
import type { JsonObject, LooseObject } from "../protocol/types.js";
import type { Listed } from "../sources/entry.js";
import { isPluginSubagent, otherFiles } from "../sources/library.js";
import type { View } from "../sources/view.js";
import { memoized } from "../support/memoized.js";
import type { DerivedTool } from "./derived-tool.js";
import { fileTool } from "./file-tool.js";
import { portableTool } from "./portable-tool.js";
import type { PromptSearch } from "./prompt-search.js";
import { matchesResult, SEARCH_TOOL, SEARCH_TOOL_NAMES, searchTools, toolForEach } from "./prompts-as-tools.js";

type ByName = ReadonlyMap<string, DerivedTool>;

const NONE: ByName = new Map();

/** The tools are worked out from the caller's view, so nothing has to keep them in step with what is served. */
export class DerivedTools {
  readonly #resolver: Resolver;
  readonly #byFit = memoized((_seen: View | readonly Listed[]) => new Map<Fit, ByName>());
  #search: { revision: number; loading: Promise<PromptSearch> } | undefined;

  constructor(resolver: Resolver) {
    this.#resolver = resolver;
  }

  of(call: Call): ByName {
    const { fit } = call;
    if (!fit.key && !fit.promptsAsTools) return NONE;
    const view = this.#resolver.viewOf(call);
    // A tool for each prompt is much to hold, so callers with one list share them. The others need no list at all.
    const byFit = this.#byFit(fit.promptsAsTools === "each" ? this.#resolver.listIn(view, "prompt") : view);
    const tools = byFit.get(fit) ?? new Map(this.#derive(view, fit).map((tool) => [tool.name, tool]));
    byFit.set(fit, tools);
    return tools;
  }

  /** Matches that middleware has put together may hold anything, so they keep only what the caller can see. */
  checkSearchResult(result: LooseObject, call: Call): JsonObject {
    const matches: unknown = result.structuredContent?.prompts;
    if (call.params.name !== SEARCH_TOOL || !Array.isArray(matches) || !this.of(call).has(SEARCH_TOOL)) return result;
    const { fit } = call;
    const visible = new Map(this.#prompts(this.#resolver.viewOf(call), fit).map((prompt) => [prompt.name, prompt]));
    const kept = matches.flatMap(({ name }) => visible.get(name) ?? []);
    return { ...result, ...matchesResult(kept, fit.quirks) };
  }

  /** A tool of the program's own always keeps its name. */
  #derive(view: View, fit: Fit): DerivedTool[] {
    const own = view.list("tool");
    const taken = new Set(own.map(({ name }) => name));
    const tools = own.flatMap(({ entry: { item, place } }): DerivedTool | [] => {
      const portable = fit.key ? portableTool(item) : undefined;
      if (!portable) return [];
      return { name: portable.listing.name, place, listing: () => portable.listing, forwardOf: () => portable.forward };
    });

    const hasFiles = (): boolean =>
      view.has("bundle", ({ item }) => otherFiles(item).length > 0) ||
      view.has("subagent", ({ item }) => isPluginSubagent(item));
    if (needsFileTool(fit) && !taken.has(FILE_TOOL) && hasFiles()) tools.push(fileTool(fit.quirks));

    const prompts = (): Listed<"prompt">[] => this.#prompts(view, fit);
    if (fit.promptsAsTools === "each") {
      return tools.concat(toolForEach(prompts(), new Set([...taken, ...tools.map(({ name }) => name)])));
    }
    if (fit.promptsAsTools !== "search" || SEARCH_TOOL_NAMES.some((name) => taken.has(name))) return tools;
    if (!fit.offersCodeAsTools && !view.has("prompt", (entry) => isOffered(entry, "model", fit))) return tools;
    const find = async (query: string): Promise<Listed<"prompt">[]> =>
      (await this.#loadSearch()).rank(prompts(), query);
    return tools.concat(searchTools(prompts, find, fit.quirks));
  }

  #loadSearch(): Promise<PromptSearch> {
    const { revision } = this.#resolver;
    if (this.#search?.revision !== revision) {
      const loading = import("./prompt-search.js").then(({ PromptSearch }) => new PromptSearch());
      this.#search = { revision, loading };
    }
    return this.#search.loading;
  }

  #prompts(view: View, fit: Fit): Listed<"prompt">[] {
    return this.#resolver.listIn(view, "prompt").filter(({ entry }) => isOffered(entry, "model", fit));
  }
}
