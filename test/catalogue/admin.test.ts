import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { overHttp, workspace } from "../cli/run.js";
import { clone, gitUrl } from "../marketplace/support.js";
import { expectTexts, inBrowser } from "../support/browser.js";
import { addKeys, openWithKey, serveCatalogue, withKey } from "./serve.js";

const MANIFEST = `sources:
  team: { path: team, public: true }
channels:
  canary: { ref: next, roles: [beta] }
  old: { ref: done, roles: [early] }
`;

inBrowser("the admin of a git URL", () => {
  test("sees a channel that is merged or overridden, and who is behind", async () => {
    const space = workspace({ "cuecard.yaml": MANIFEST, "team/a.md": "A", "team/b.md": "B" });
    const git = (...args: string[]) =>
      execFileSync("git", ["-c", "user.name=Ada", "-c", "user.email=a@example.com", ...args], {
        cwd: space.cwd,
        stdio: "pipe",
        encoding: "utf8",
      });
    const commit = (files: Record<string, string>) => {
      for (const name in files) space.write(name, files[name]);
      git("add", "cuecard.yaml", "team");
      git("commit", "-m", "Change");
      return git("rev-parse", "HEAD").slice(0, 7);
    };
    git("init", "-b", "main");
    commit({});
    git("branch", "done");
    git("switch", "-c", "next");
    const canary = commit({ "team/a.md": "A, tried", "team/b.md": "B, tried" });
    git("switch", "main");
    const stable = commit({ "team/a.md": "A, fixed" });

    const keys = await addKeys(space, { root: "admin", kim: "engineer", bea: "beta" });
    const flags = ["--keys", "keys.json", "--admin-roles", "admin", "--data", "data", "--poll", "1s"];
    const { url, until } = await serveCatalogue(space, [`git+${pathToFileURL(space.cwd)}`, ...flags]);
    const { page, tab, button } = await openWithKey(`${url}?admin=status`, keys.root);
    await expectTexts(page.getByRole("rowheader")).toEqual(["stable", "canary Overridden", "old Merged"]);
    await expectTexts(page.locator("td code")).toEqual([stable, "next", canary, "team/a.md", "done"]);

    const update = (name: string) => git("clone", gitUrl(url, "claude", keys[name]), crypto.randomUUID());
    update("kim");
    update("bea");
    const fixed = commit({ "team/c.md": "C" });
    await until(new RegExp(fixed));
    update("bea");
    await tab("People");
    await expectTexts(page.locator("tbody td:nth-child(3)")).toEqual([`${stable}  Behind`, `${canary} canary `]);
    await button("What kim had in Claude Code").click();
    expect(await page.locator(".holdings code").allTextContents()).toEqual([stable]);
  });
});

inBrowser("the budget", () => {
  test("shows what each role's skills take of a host's list, as check does, and which sources are used", async () => {
    const heavy = Array.from({ length: 12 }, (_, index) => [
      `lib/ops/skills/s${index}/SKILL.md`,
      `---\nname: s${index}\ndescription: ${"word ".repeat(200)}\n---\nText`,
    ]);
    const space = workspace({
      "lib/cuecard.yaml": "sources:\n  team: { path: team, public: true }\n  ops: { path: ops, roles: [sre] }",
      "lib/team/commands/fix.md": "Fix it",
      ...Object.fromEntries(heavy),
    });
    const keys = await addKeys(space, { root: "admin", kim: "engineer", sam: "sre" });
    const { url } = await serveCatalogue(space, ["lib", "--keys", "keys.json", "--admin-roles", "admin"]);
    await (await overHttp(`${url}mcp`, { Authorization: `Bearer ${keys.kim}` })).getPrompt({ name: "team.fix" });
    const [, total] = /take ([\d,]+) characters/.exec((await space.run(["check", "lib", "--for", "claude"])).stdout);

    const { page } = await openWithKey(`${url}?admin=budget`, keys.root);
    const cells = (name: string) => page.getByRole("row", { name }).locator("td");
    await expectTexts(cells("sre")).toEqual([total, expect.stringMatching(/^15\d% full$/), expect.any(String)]);
    await expectTexts(cells("No role")).toContain("1% full");
    await expectTexts(cells("ops").last()).toEqual(["None"]);
    await expectTexts(cells("team").last()).toEqual(["1"]);
    expect((await (await withKey(url, keys.kim)).get("budget")).status).toBe(400);
    await page.getByRole("row", { name: "ops Could be optional" }).waitFor();

    await clone(gitUrl(`${url}mcp`, "claude", keys.sam));
    await page.reload();
    await expectTexts(cells("ops").last()).toEqual(["Unknown"]);
    expect(await page.getByText("Could be optional").count()).toBe(0);
    await page.goto(`${url}?admin=unused`);
    await page.getByRole("columnheader", { name: "12 unknown" }).waitFor();
  });
});
