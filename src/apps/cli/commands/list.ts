import { Caller } from "../../../framework/access/caller.js";
import type { McpClient } from "../../../framework/client/client.js";
import { ErrorCode, MCPError } from "../../../framework/protocol/errors.js";
import { parseComponentUri } from "../../../framework/sources/component-uri.js";
import type { ComponentKind } from "../../../framework/sources/entry.js";
import { componentCard, listComponents } from "../../catalogue/components.js";
import { type QueryFlags, withClient } from "../client.js";
import { callerFrom } from "../flags/caller.js";
import type { Target } from "../target.js";
import { note, printJson, printLines } from "../terminal/output.js";
import { table } from "../terminal/table.js";
import { count } from "../terminal/text.js";

interface ListedComponent {
  kind: ComponentKind;
  name: string;
  description: string;
  /** Set for hooks or MCP settings that their source's `allow` lacks. */
  isLeftOut?: true;
}

export function list(path: string, flags: QueryFlags): Promise<number> {
  return withClient(path, flags, async (client, target) => {
    const result = await client.listPrompts();
    const components = target ? componentsIn(target, flags) : await componentsAt(client);
    if (flags.json) return printJson(components.length > 0 ? { ...result, components } : result);

    const rows = result.prompts.map((prompt) => [
      prompt.name,
      (prompt.arguments ?? []).map(({ name, required }) => (required ? name : `[${name}]`)).join(" "),
      prompt.description || prompt.title || "",
    ]);
    if (rows.length > 0) {
      await printLines(table(["NAME", "ARGUMENTS", "DESCRIPTION"], rows));
    }
    if (components.length > 0) {
      const lines = table(["KIND", "NAME", "DESCRIPTION"], components.map(componentRow));
      await printLines(rows.length > 0 ? ["", ...lines] : lines);
    }
    const isEmpty = rows.length + components.length === 0;
    if (!target) return isEmpty ? note(`${path} has no prompts for you.`) : undefined;
    const hidden = target.server.inspect().prompts.length - rows.length;
    const leftOut = target.report?.problems.find(({ id, file }) => id === "left-out" && file === ".");
    if (hidden > 0) note(`${count(hidden, "restricted prompt")} not shown. --roles and --permissions set the caller.`);
    else if (isEmpty && leftOut) note(`There are no prompts in ${target.shown}: ${leftOut.message}.`);
    else if (isEmpty) note(`There are no prompts in ${target.shown}. 'cuecard check' says what was passed over.`);
  });
}

function componentsIn({ server }: Target, flags: QueryFlags): ListedComponent[] {
  const as = callerFrom(flags);
  const view = server.internals.registry.viewFor(as && Caller.local(as));
  const cards = listComponents(view).map(componentCard);
  return cards.map(({ kind, listing: { name, description = "" }, isLeftOut }) => ({
    kind,
    name,
    description,
    isLeftOut,
  }));
}

/** Hooks and MCP settings are never served over MCP, so a running server shows none. */
async function componentsAt(client: McpClient): Promise<ListedComponent[]> {
  const { resources } = await client.listResources().catch((error) => {
    // Another maker's server may have prompts and no resources.
    if (error instanceof MCPError && error.code === ErrorCode.MethodNotFound) return { resources: [] };
    throw error;
  });
  return resources.flatMap(({ uri, description = "" }) => {
    const component = parseComponentUri(uri);
    return component ? { ...component, description } : [];
  });
}

function componentRow({ kind, name, description, isLeftOut }: ListedComponent): string[] {
  return [kind, name, isLeftOut ? `(left out: allow lacks ${kind}) ${description}` : description];
}
