import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { addKey } from "cuecard/keys";
import { expect, onTestFinished, test } from "vitest";
import { withKey } from "../catalogue/serve.js";
import { startProgram } from "../cluster/programs.js";
import { DRIVERS } from "./support/drivers.js";
import { CLI, machine } from "./support/machine.js";

const HOSTS = ["claude", "codex", "copilot", "gemini", "opencode"];

test.each(HOSTS)("the catalogue's settings connect %s to a server with keys, as pasted", async (host) => {
  const user = machine({
    "lib/cuecard.yaml": "name: team\nsources: { all: { path: all, roles: [dev] } }",
    "lib/all/fix.md": "Fix",
  });
  const [lib, keys] = [join(user.home, "lib"), join(user.home, "keys.json")];
  const key = await addKey(keys, "ada", { roles: ["dev"] });
  const args = [CLI, "serve", lib, "--port", "0", "--keys", keys, "--catalogue", "--log-calls"];
  const server = await startProgram(process.execPath, args, /http:\S+\/mcp/);
  onTestFinished(async () => void (await server.stop()));
  const [url] = /http:\S+\/mcp/.exec(server.readyLine);
  const pages = new URL("/", url).href;
  const { where, text } = (await (await withKey(pages, key)).json("guide", { host, url: pages })).mcp;

  const { env } = await user.setUp(host);
  const file = where.replace("~", user.home);
  if (where === "Run in a terminal") expect((await user.run("sh", ["-c", `cd / && ${text}`], env)).code).toBe(0);
  else if (file.endsWith(".toml")) appendFileSync(file, `\n${text}\n`);
  else user.write({ [where.slice(2)]: { ...JSON.parse(readFileSync(file, "utf8")), ...JSON.parse(text) } });

  const before = server.lines.length;
  await user.run(host, DRIVERS[host].print(undefined, "Hello"), env);
  await expect.poll(() => server.lines.slice(before).join("\n")).toMatch(/(prompts|tools)\/list/);
});
