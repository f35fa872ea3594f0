// For hosts that show no prompts: a tool for each prompt, or two to find and to get one.

import { object } from "../content/helpers.js";
import type { Forward } from "../core/call.js";
import { buildTool } from "../definitions/tool.js";
import type { Quirks } from "../hosts/host.js";
import { portableName, portableSchema, uniqueName } from "../hosts/portable.js";
import { describedListing } from "../prompts/listing.js";
import { asUser } from "../prompts/result.js";
import { isObject } from "../protocol/guards.js";
import type { CallToolResult, GetPromptResult, JsonObject, ToolListing } from "../protocol/types.js";
import { OwnMetaKey } from "../protocol/versions.js";
import type { Input } from "../schema/input.js";
import type { ListedPrompt } from "../sources/entry.js";
import { countsOf } from "../support/maps.js";
import { memoized } from "../support/memoized.js";
import { DERIVED_PLACE, type DerivedTool, forwardTo } from "./derived-tool.js";
import { forwardInParts, partProperty } from "./parts.js";

export const SEARCH_TOOL = "search_prompts";
const GET_TOOL = "get_prompt";
/** The names that `promptsAsTools: "search"` takes. */
export const SEARCH_TOOL_NAMES = [SEARCH_TOOL, GET_TOOL];

const USUAL_MATCHES = 10;
const MOST_MATCHES = 50;
/** For the names that a description gives as a sample. With them, the whole list stays under 500 tokens. */
const MOST_SAMPLE_CHARACTERS = 160;

/** `prompts` runs only when the tools are listed, so that a get costs the same in a library of any size. */
export function searchTools(
  prompts: () => readonly ListedPrompt[],
  find: (query: string) => Promise<ListedPrompt[]>,
  quirks: Quirks,
): DerivedTool[] {
  const search = buildTool(
    {
      name: SEARCH_TOOL,
      description: "Finds the user's prompts and skills (ready-made instructions) for a task, best first.",
      args: [
        { name: "query", required: true, description: "A few words about the task" },
        { name: "limit", type: "integer", default: USUAL_MATCHES, description: `At most ${MOST_MATCHES}` },
      ],
      annotations: { readOnlyHint: true },
    },
    async ({ query, limit }) => {
      const ranked = await find(query);
      return matchesResult(ranked.slice(0, Math.max(1, Math.min(limit, MOST_MATCHES))), quirks);
    },
  );
  const listSearch = (): ToolListing => ({
    ...search.listing,
    description: `${search.listing.description}${sampleOf(prompts())}`,
  });
  const get = (): ToolListing => ({
    name: GET_TOOL,
    description: `Gives a prompt's instructions, filled in, for you to follow. Find prompts with ${SEARCH_TOOL}.`,
    inputSchema: {
      type: "object",
      properties: {
        name: { type: "string" },
        // Codex adds an empty `properties`, which by itself would read as "takes none".
        arguments: { type: "object", description: "The prompt's arguments, by name", additionalProperties: true },
        ...partProperty(quirks),
      },
      required: ["name"],
    },
    annotations: annotationsFor(prompts()),
  });
  const forwardOf = ({ name, arguments: inside, part, ...beside }: JsonObject): Forward => {
    // A model may put the prompt's arguments beside its name.
    const args = isObject(inside) ? { ...beside, ...inside } : (inside ?? beside);
    return forwardInParts("prompts/get", { name, arguments: args }, toolResultOf, part, quirks);
  };
  return [
    { name: SEARCH_TOOL, place: `${DERIVED_PLACE}0`, listing: listSearch, item: search },
    { name: GET_TOOL, place: `${DERIVED_PLACE}1`, listing: get, forwardOf },
  ];
}

/** As many of the best as the host lets a result hold. */
export function matchesResult(
  matches: readonly ListedPrompt[],
  { longestToolResult = Infinity }: Quirks,
): CallToolResult {
  const prompts = matches.map((prompt) => {
    const { icons, _meta, ...shown } = describedListing(prompt);
    return { ...shown, tags: _meta?.[OwnMetaKey.tags], owner: _meta?.[OwnMetaKey.owner] };
  });
  while (prompts.length > 1 && new TextEncoder().encode(JSON.stringify(prompts)).length > longestToolResult)
    prompts.pop();
  return object({ prompts });
}

/** `taken` has the names of the other tools that the caller sees. No name depends on the order of the prompts. */
export function toolForEach(prompts: readonly ListedPrompt[], taken: ReadonlySet<string>): DerivedTool[] {
  const wanted = prompts.map(({ name }) => {
    const portable = portableName(name);
    return taken.has(portable) ? portableName(`${portable}_prompt`) : portable;
  });
  const claims = countsOf(wanted);

  return prompts.map((prompt, index): DerivedTool => {
    const own = wanted[index] as string;
    const name = own === prompt.name || (claims.get(own) === 1 && !taken.has(own)) ? own : uniqueName(prompt.name);
    const { listing, input } = prompt.entry.item;
    const { arguments: _, ...described } = listing;
    return {
      name,
      place: DERIVED_PLACE + prompt.entry.place,
      listing: () => ({
        ...described,
        name,
        title: described.title ?? (name === prompt.name ? undefined : prompt.name),
        inputSchema: schemaOf(input).schema,
        annotations: annotationsFor([prompt]),
      }),
      forwardOf: (args) =>
        forwardTo("prompts/get", { name: prompt.name, arguments: schemaOf(input).restore(args) }, toolResultOf),
    };
  });
}

const schemaOf = memoized((input: Input) => portableSchema(input.jsonSchema));

/** A file has no effects. Hosts ask the user before they call a tool that might. */
function annotationsFor(prompts: readonly ListedPrompt[]): ToolListing["annotations"] {
  return prompts.every(({ entry }) => entry.prompt) ? { readOnlyHint: true } : undefined;
}

/** A model searches only if it has an idea of what there is. */
function sampleOf(prompts: readonly ListedPrompt[]): string {
  const names: string[] = [];
  let characters = 0;
  for (const { name } of prompts) {
    // Other scripts cost several tokens a character.
    characters += name.length * (/^[ -~]+$/.test(name) ? 1 : 6) + 2;
    if (characters > MOST_SAMPLE_CHARACTERS) break;
    names.push(name);
  }
  if (names.length < prompts.length) names.push(`and ${prompts.length - names.length} more`);
  return names.length > 0 ? ` They are: ${names.join(", ")}.` : "";
}

function toolResultOf(result: GetPromptResult): CallToolResult {
  return { content: asUser(result).messages.map(({ content }) => content), _meta: result._meta };
}
