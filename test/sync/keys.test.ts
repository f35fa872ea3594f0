// Runs with nobody at the keyboard, as from a host's start-up hook.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { addKey, removeKey } from "cuecard/keys";
import { expect, onTestFinished, test, vi } from "vitest";
import { protectedServer, scriptedServer } from "../client/support.js";
import { startAuthorizationServer } from "../support/authorization.js";
import { inProject, listed, withLibrary } from "./support.js";

const LIBRARY = {
  "cuecard.yaml": "sources:\n  team: { path: team, public: true, prefix: false }\n",
  "team/fix.md": "Fix",
  "team/triage.md": "---\nroles: [sre]\n---\nTriage",
};
const UNATTENDED = { BROWSER: undefined };

async function withKey() {
  const computer = withLibrary(LIBRARY);
  const key = await addKey(computer.at("home/.cache/keys.json"), "ada", { roles: ["sre"] });
  const { url } = await computer.serveHttp(["lib", "--keys", "home/.cache/keys.json"]);
  const sync = (env, ...flags) => computer.run(["sync", url, "--for", "claude", ...flags], { ...UNATTENDED, ...env });
  return { ...computer, key, sync };
}

test("a key that worked is kept for later runs, and once it is removed the machine empties itself", async () => {
  const { sync, synced, key, at } = await withKey();
  await sync({ CUECARD_TOKEN: key });
  const [file] = readdirSync(at("home/.cuecard/tokens"));
  expect(statSync(at(`home/.cuecard/tokens/${file}`)).mode & 0o777).toBe(0o600);

  expect((await sync({ CUECARD_TOKEN: "cuecard_unknown" })).code).toBe(1);
  expect(await sync()).toMatchObject({ code: 0, stdout: expect.stringContaining("Up to date: 2 prompts") });

  await removeKey(at("home/.cache/keys.json"), "ada");
  await expect.poll(() => sync()).toMatchObject({ code: 0, stderr: expect.stringContaining("key has been removed") });
  expect(synced()).toEqual({});
});

test("a project gets nothing that has a rule, and is told what that is", async () => {
  const { sync, key, cwd, at } = await withKey();
  const { code, stdout } = await sync({ CUECARD_TOKEN: key }, "--scope", "project");
  expect(code).toBe(0);
  expect(listed(stdout, "Does not arrive")).toContain("triage");
  expect(inProject(cwd)).toEqual({ ".claude/commands/fix.md": "Fix" });
  expect(readFileSync(at(".cuecard/sync.json"), "utf8")).not.toContain("triage");
});

test("with no terminal, it does not wait for a sign-in", async () => {
  const { url } = await protectedServer((await startAuthorizationServer({})).issuer);
  const { code, stderr } = await withLibrary().run(["sync", url, "--for", "claude"], UNATTENDED);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining("not signed in") });
});

test("it gives up on a silent server in seconds", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const staySilent = () => new Promise(() => vi.advanceTimersByTime(8000));
  const { url } = await scriptedServer({ "server/discover": staySilent });
  const { code, stderr } = await withLibrary().run(["sync", url, "--for", "claude"]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining("silent for 8 seconds") });
});
