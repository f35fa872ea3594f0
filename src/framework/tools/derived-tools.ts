import type { Call } from "../core/call.js";
import type { Fit, Fitter } from "../core/fit.js";
import type { Resolver } from "../core/resolver.js";
import { FILE_TOOL, needsFileTool } from "../prompts/bundle-note.js";
import { isOffered } from "../prompts/methods.js";
import type { JsonObject, LooseObject } from "../protocol/types.js";
import type { Listed } from "../sources/entry.js";
import { otherFiles } from "../sources/library.js";
import { memoized } from "../support/memoized.js";
import type { DerivedTool } from "./derived-tool.js";
import { fileTool } from "./file-tool.js";
import { portableTool } from "./portable-tool.js";
import { matchesResult, SEARCH_TOOL, SEARCH_TOOL_NAMES, searchTools, toolForEach } from "./prompts-as-tools.js";

type ByName = ReadonlyMap<string, DerivedTool>;

const NONE: ByName = new Map();

/** The tools are worked out from the caller's view, so nothing has to keep them in step with what is served. */
export class DerivedTools {
  readonly #resolver: Resolver;
  readonly #fitFor: Fitter;
  /** A view's list of prompts is the same array until anything changes. */
  readonly #byFit = memoized((_prompts: readonly Listed[]) => new Map<Fit, ByName>());

  constructor(resolver: Resolver, fitFor: Fitter) {
    this.#resolver = resolver;
    this.#fitFor = fitFor;
  }

  of(call: Call): ByName {
    const fit = this.#fitFor(call.client);
    if (!fit.key && !fit.promptsAsTools) return NONE;
    const byFit = this.#byFit(this.#resolver.list("prompt", call));
    const tools = byFit.get(fit) ?? new Map(this.#derive(call, fit).map((tool) => [tool.name, tool]));
    byFit.set(fit, tools);
    return tools;
  }

  /** Matches that middleware has put together may hold anything, so they keep only what the caller can see. */
  checkSearchResult(result: LooseObject, call: Call): JsonObject {
    const matches: unknown = result.structuredContent?.prompts;
    if (call.params.name !== SEARCH_TOOL || !Array.isArray(matches) || !this.of(call).has(SEARCH_TOOL)) return result;
    const fit = this.#fitFor(call.client);
    const visible = new Map(this.#prompts(call, fit).map((prompt) => [prompt.name, prompt]));
    const kept = matches.flatMap(({ name }) => visible.get(name) ?? []);
    return { ...result, ...matchesResult(kept, fit.quirks) };
  }

  /** A tool of the program's own always keeps its name. */
  #derive(call: Call, fit: Fit): DerivedTool[] {
    const own = this.#resolver.list("tool", call);
    const taken = new Set(own.map(({ name }) => name));
    const tools = own.flatMap(({ entry: { item, place } }): DerivedTool | [] => {
      const portable = fit.key ? portableTool(item) : undefined;
      if (!portable) return [];
      return { name: portable.listing.name, place, listing: () => portable.listing, forwardOf: () => portable.forward };
    });

    const hasFiles = (): boolean =>
      this.#resolver.list("bundle", call).some(({ entry }) => otherFiles(entry.item).length > 0);
    if (needsFileTool(fit) && !taken.has(FILE_TOOL) && hasFiles()) tools.push(fileTool(fit.quirks));

    const prompts = this.#prompts(call, fit);
    if (fit.promptsAsTools === "each") {
      return tools.concat(toolForEach(prompts, new Set([...taken, ...tools.map(({ name }) => name)])));
    }
    const hasSearch = fit.promptsAsTools === "search" && (prompts.length > 0 || fit.offersCodeAsTools);
    const isFree = !SEARCH_TOOL_NAMES.some((name) => taken.has(name));
    return hasSearch && isFree ? tools.concat(searchTools(prompts, fit.quirks)) : tools;
  }

  #prompts(call: Call, fit: Fit): Listed<"prompt">[] {
    return this.#resolver.list("prompt", call).filter(({ entry }) => isOffered(entry, "model", fit));
  }
}
