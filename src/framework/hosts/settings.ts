import { stringify as toToml } from "smol-toml";
import { quoteForShell } from "../support/shell.js";
import type { ServerAddress, Setting } from "./host.js";
import { HOSTS } from "./hosts.js";

export interface HostSetting {
  host: string;
  /** Where `text` goes. */
  where: string;
  text: string;
}

/** What to paste into each host, so that it connects to a server and knows it as `name`. */
export function hostSettings(server: ServerAddress, name: string): HostSetting[] {
  // Claude Code and Codex take no other characters in a server's name.
  const key = name.replace(/[^\w-]+/g, "-").replace(/^-|-$/g, "") || "prompts";
  return HOSTS.map((host) => ({ host: host.title, ...written(host.setting(key, server)) }));
}

/** The server at `url`, for somebody whom it knows by this key. With none, the host signs in by itself if it must. */
export function addressWithKey(url: string, key: string | undefined): ServerAddress {
  return key ? { url, headers: { Authorization: `Bearer ${key}` } } : { url };
}

function written(setting: Setting): Omit<HostSetting, "host"> {
  if ("run" in setting) return { where: "Run in a terminal", text: setting.run.map(shellWord).join(" ") };
  if ("json" in setting) return { where: setting.where, text: JSON.stringify(setting.json, null, 2) };
  return "toml" in setting ? { where: setting.where, text: toToml(setting.toml).trim() } : setting;
}

/** `word` as it must be typed for this system's shell to pass it on unchanged. */
export function shellWord(word: string): string {
  if (process.platform === "win32") return /^[\w./:\\-]+$/.test(word) ? word : `"${word}"`;
  return quoteForShell(word);
}
