// What Claude Code tells its model once it has a plugin, by its own install or by sync.

import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { CLI, machine } from "./machine.js";

export async function afterOwnInstall(folder: string, name: string, command?: string) {
  const computer = machine({
    "shop/.claude-plugin/marketplace.json": {
      name: "shop",
      owner: { name: "shop" },
      plugins: [{ name, source: "./plugin" }],
    },
  });
  cpSync(folder, join(computer.home, "shop/plugin"), { recursive: true });
  const { env } = await computer.setUp("claude");
  for (const args of [
    ["marketplace", "add", join(computer.home, "shop")],
    ["install", `${name}@shop`],
  ]) {
    expect(await computer.run("claude", ["plugin", ...args], env)).toMatchObject({ code: 0 });
  }
  return firstRequest(computer, command, `(?:shop/plugin|\\.claude/plugins/cache/shop/${name}/[\\w.+-]+)`);
}

export async function afterSync(folder: string, name: string, command?: string) {
  const computer = machine();
  expect(await computer.run(process.execPath, [CLI, "sync", folder, "--for", "claude"])).toMatchObject({ code: 0 });
  return firstRequest(computer, command, `\\.claude/skills/${name}`);
}

/** All its text and tools, with `ROOT` for where the plugin lies and `HOME` for the home folder. */
async function firstRequest({ ask, home }, command: string | undefined, root: string) {
  const { system, text, tools } = await ask("claude", { command, text: "hello" });
  return [system, text, JSON.stringify(tools, null, 1)]
    .join("\n")
    .replace(new RegExp(`${home}/${root}`, "g"), "ROOT")
    .replaceAll(home, "HOME")
    .replaceAll(home.replace(/\W/g, "-"), "HOME");
}
