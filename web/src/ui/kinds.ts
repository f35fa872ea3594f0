import type { CardKind } from "../../../src/apps/catalogue/contract.js";
import { counted } from "./counted.js";

/** What the pages call each kind of item. `counts` is for a kind whose title takes no "s". */
export const KIND_WORDS: Record<CardKind, { title: string; counts?: [one: string, many: string] }> = {
  prompt: { title: "Prompt" },
  skill: { title: "Skill" },
  subagent: { title: "Subagent" },
  instruction: { title: "Instruction" },
  hooks: { title: "Hooks", counts: ["set of hooks", "sets of hooks"] },
  mcp: { title: "MCP settings", counts: ["set of MCP settings", "sets of MCP settings"] },
};

export function countedKind(count: number, kind: CardKind): string {
  const [one = kind, many] = KIND_WORDS[kind].counts ?? [];
  return counted(count, one, many);
}
