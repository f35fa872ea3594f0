// What `cuecard check --for HOSTS` says of a prompt: what the fitting cannot make up for.

import { textOf } from "../content/blocks.js";
import type { Context } from "../definitions/context.js";
import type { Host } from "../hosts/host.js";
import { markersOf, readsAsTemplate } from "../hosts/typing/placeholders.js";
import { standInsFor } from "../hosts/typing/stand-ins.js";
import type { ContentBlock } from "../protocol/types.js";
import { Faults } from "../schema/faults.js";
import type { ListedPrompt } from "../sources/entry.js";
import { toPromptResult } from "./result.js";

interface HostAdvice {
  id: "host-name" | "host-limit";
  message: string;
}

export async function adviseForHosts(
  prompt: ListedPrompt,
  hosts: readonly Host[],
  offersCodeAsTools = false,
): Promise<HostAdvice[]> {
  const content = await contentOf(prompt);
  const advice: HostAdvice[] = [];
  for (const host of hosts) {
    const onName = prompt.entry.item.isForUsers ? adviceOnName(prompt.name, host) : undefined;
    if (onName) advice.push({ id: "host-name", message: `${host.title} ${onName}` });
    const unreachable = whyUnreachable(prompt, host, offersCodeAsTools);
    for (const limit of unreachable ? [unreachable] : await limitsOn(prompt, content, host)) {
      advice.push({ id: "host-limit", message: `${host.title} ${limit}` });
    }
  }
  return advice;
}

function adviceOnName(name: string, { quirks }: Host): string | undefined {
  if (quirks.reservedNames?.includes(name)) {
    return `has its own /${name}, so this prompt is /SERVER.${name} there; rename it`;
  }
  const isCallable = quirks.callableName?.test(name) ?? true;
  return isCallable ? undefined : `cannot call '${name}' by that name; use the letters a to z, digits and '-'`;
}

function whyUnreachable({ entry }: ListedPrompt, { quirks }: Host, offersCodeAsTools: boolean): string | undefined {
  const { isForUsers, isForModels } = entry.item;
  if (!quirks.lacksPrompts) {
    if (isForUsers || offersCodeAsTools) return undefined;
    return "gets prompts only as commands, and this one is not for people; use cuecard sync, or promptsAsTools";
  }
  if (!isForModels) return "gets prompts only as tools, and this one is not for the model; use cuecard sync";
  return entry.prompt || offersCodeAsTools ? undefined : "gets a prompt from code only with promptsAsTools";
}

async function limitsOn({ entry }: ListedPrompt, content: ContentBlock[], { quirks }: Host): Promise<string[]> {
  const { input } = entry.item;
  const limits: string[] = [];
  const isBinary = (block: ContentBlock): boolean =>
    "data" in block || (block.type === "resource" && "blob" in block.resource);
  if (quirks.keeps === "one text" && content.some(isBinary)) {
    limits.push("takes only text, so the model is told of the attachment and does not get it");
  }
  if (quirks.typing !== "placeholders") return limits;

  if (content.some((block) => readsAsTemplate(textOf(block)))) {
    limits.push(
      "would fill in this text's $1 or run its !`command`, so it gets them with an invisible character inside",
    );
  }
  if (!entry.prompt && input.fields.length > 0) {
    const isRefused = (await standInsFor(input)) instanceof Faults;
    limits.push(
      isRefused
        ? "cannot run this, as the schema takes no stand-in for what is typed; give the argument `examples`"
        : "never sends what is typed, so the handler gets stand-ins, and can only put them into its text",
    );
  }
  return limits;
}

/** Only a file is run, since it has no effects and needs no context. What fails to render is reported elsewhere. */
async function contentOf({ entry: { item, published } }: ListedPrompt): Promise<ContentBlock[]> {
  if (!published) return [];
  try {
    const output = await item.handler(markersOf(item.input.fields), {} as Context);
    return toPromptResult(output).messages.map(({ content }) => content);
  } catch {
    return [];
  }
}
