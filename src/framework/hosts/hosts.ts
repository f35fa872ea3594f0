import type { Host, HostLayout } from "./host.js";
import { claude } from "./records/claude.js";
import { claudeDesktop } from "./records/claude-desktop.js";
import { codex } from "./records/codex.js";
import { copilot } from "./records/copilot.js";
import { cursor } from "./records/cursor.js";
import { gemini } from "./records/gemini.js";
import { opencode } from "./records/opencode.js";
import { vscode } from "./records/vscode.js";
import { windsurfLayouts } from "./records/windsurf.js";

export const HOSTS: readonly Host[] = [claude, claudeDesktop, vscode, cursor, codex, copilot, gemini, opencode];

/** Every host's own folders, each with the id of the host that its files are written for. */
export const HOST_LAYOUTS: readonly (HostLayout & { readonly host: string })[] = [
  ...HOSTS.flatMap(({ id, layouts = [] }) => layouts.map((layout) => ({ ...layout, host: id }))),
  ...windsurfLayouts.map((layout) => ({ ...layout, host: "windsurf" })),
];

const BY_CLIENT_NAME = new Map(HOSTS.flatMap((host) => host.clientNames.map((name) => [name, host] as const)));

/** The host that gives this `clientInfo.name`. It is the client's own claim, so it must never decide access. */
export function hostOfClient(name: string | undefined): Host | undefined {
  return name === undefined ? undefined : BY_CLIENT_NAME.get(name);
}

/** The hosts that a list such as `claude,codex` names. Throws for a name that is not among `choices`. */
export function hostsNamed(list: string, choices: readonly Host[] = HOSTS): Host[] {
  const ids = new Set(list.toLowerCase().match(/[^\s,]+/g) ?? [""]);
  return [...ids].map((id) => {
    const host = choices.find((each) => each.id === id);
    if (host) return host;
    throw new Error(`'${id}' is not one of: ${choices.map((each) => each.id).join(", ")}.`);
  });
}
