import type { HostLayout } from "../host.js";

/** Windsurf, which is now Devin Desktop. Cuecard reads its folders, and writes none. */
export const windsurfLayouts: readonly HostLayout[] = [
  {
    project: ".windsurf",
    homes: [".codeium/windsurf"],
    prompts: ["workflows", "global_workflows"],
    skills: ["skills"],
    subagents: [],
    instructions: ["rules"],
    isProof: true,
  },
  {
    project: ".devin",
    homes: [".config/devin"],
    prompts: ["workflows"],
    skills: ["skills"],
    subagents: ["agents"],
    instructions: ["rules"],
    isProof: true,
  },
];
