import fs, { renameSync, rmSync, symlinkSync, unlinkSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { CLIENTS, connectOfficial } from "../support/clients.js";
import { type Files, ids, md, serve, skill, soon, write } from "./support.js";

const watch = (files: Files, under = "") => serve(files, { watch: true, under });

function swapLink(top: string, link: string, target: string) {
  symlinkSync(target, join(top, `${link}.new`));
  renameSync(join(top, `${link}.new`), join(top, link));
}

describe("each change is served", () => {
  test("a save, a new file, a new folder and a removal", async () => {
    const { top, text, names, loaded } = await watch({ "a.md": "One", "b.md": "B" });
    write(top, { "a.md": "Two" });
    await soon(() => text("a")).toBe("Two");
    write(top, { "c.md": "C", "new/deep/d.md": "D" });
    await soon(names).toEqual(["a", "b", "c", "d"]);
    write(top, { "new/deep/d.md": "D2" });
    await soon(() => text("d")).toBe("D2");
    rmSync(join(top, "new"), { recursive: true });
    unlinkSync(join(top, "b.md"));
    await soon(names).toEqual(["a", "c"]);
    expect(loaded.report.prompts.map(({ name }) => name)).toEqual(["a", "c"]);
  });

  test("saves by rename, again and again, keeping the prompt's place", async () => {
    const { top, text, list } = await watch({ "a.md": "0", "b.md": "B" });
    for (const version of ["1", "2", "3"]) {
      write(top, { "a.md.tmp": version });
      renameSync(join(top, "a.md.tmp"), join(top, "a.md"));
      await soon(() => text("a")).toBe(version);
    }
    expect((await list()).map(({ name }) => name)).toEqual(["a", "b"]);
  });

  const swaps = {
    "removed and written again": (top: string, path: string, version: string) => {
      rmSync(join(top, path), { recursive: true });
      write(top, { [`${path}/a.md`]: version });
    },
    "moved away for another": (top: string, path: string, version: string) => {
      write(top, { "next/a.md": version });
      renameSync(join(top, path), join(top, `old-${version}`));
      renameSync(join(top, "next"), join(top, path));
    },
  };
  describe.each(Object.entries(swaps))("a folder that is %s", (_, swap) => {
    test.each(["library", "library/team", "library/.claude/commands"])("%s", async (path) => {
      const { top, text } = await watch({ [`${path}/a.md`]: "0" }, "library");
      for (const version of ["1", "2"]) {
        swap(top, path, version);
        await soon(() => text("a")).toBe(version);
        write(top, { [`${path}/a.md`]: `${version} saved` });
        await soon(() => text("a")).toBe(`${version} saved`);
      }
    });
  });

  test("a mounted config that swaps its ..data link", async () => {
    const { top, text } = await watch({ "..0/a.md": "0", "..data": { link: "..0" }, "a.md": { link: "..data/a.md" } });
    for (const version of ["1", "2", "3"]) {
      write(top, { [`..${version}/a.md`]: version });
      swapLink(top, "..data", `..${version}`);
      if (version === "2") rmSync(join(top, "..1"), { recursive: true });
      await soon(() => text("a")).toBe(version);
    }
  });

  test("a folder that is itself a swapped link", async () => {
    const { top, text } = await watch(
      { "v0/a.md": "0", "v1/a.md": "1", "v2/a.md": "2", current: { link: "v0" } },
      "current",
    );
    for (const version of ["1", "2"]) {
      swapLink(top, "current", `v${version}`);
      await soon(() => text("a")).toBe(version);
    }
    write(top, { "v2/a.md": "saved" });
    await soon(() => text("a")).toBe("saved");
  });

  test("a partial, an attachment outside the prompt folders, and a partial that was missing", async () => {
    const { top, messages, names } = await watch({
      ".claude/commands/a.md": md("arguments: {}", '{% render "p" %}{% attach "docs/guide.md" %}'),
      ".claude/commands/b.md": md("arguments: {}", '{% render "later" %}'),
      "_partials/p.md": "One",
      "docs/guide.md": "Old",
    });
    const parts = async () => (await messages("a")).map(({ content }) => content.text ?? content.resource.text);
    write(top, { "_partials/p.md": "Two" });
    await soon(parts).toEqual(["Two", "Old"]);
    write(top, { "docs/guide.md": "New" });
    await soon(parts).toEqual(["Two", "New"]);
    write(top, { "_partials/later.md": "Here" });
    await soon(names).toEqual(["a", "b"]);
  });

  test("a partial that changed while no prompt rendered it", async () => {
    const rendering = md("arguments: {}", '{% render "p" %}');
    const { top, text } = await watch({ "a.md": rendering, "_partials/p.md": "One" });
    write(top, { "a.md": "Plain", "b.md": "B" });
    await soon(() => text("a")).toBe("Plain");
    write(top, { "_partials/p.md": "Two" });
    await sleep(200);
    write(top, { "a.md": rendering });
    await soon(() => text("a")).toBe("Two");
  });

  test("a project's new prompt folder, its first skill, and that skill's files", async () => {
    const { top, client } = await watch({ ".cursor/commands/a.md": "A" });
    const sizes = async () =>
      (await client.request("skills/list", {})).skills.flatMap(({ resources }) =>
        resources.slice(1).map(({ size }) => size),
      );
    write(top, { ".claude/skills/s/SKILL.md": skill("s"), ".claude/skills/s/a.txt": "1" });
    await soon(sizes).toEqual([1]);
    write(top, { ".claude/skills/s/a.txt": "22", ".claude/skills/s/b.txt": "333" });
    await soon(sizes).toEqual([2, 3]);
    unlinkSync(join(top, ".claude/skills/s/a.txt"));
    await soon(sizes).toEqual([3]);
    await expect(client.readResource("skill://s/a.txt")).rejects.toThrow();
  });
});

describe("a bad save", () => {
  test("leaves the last good version, under its rule, with one warning, and stops no other file", async () => {
    const { top, as, names, logs } = await watch({ "a.md": md("roles: sre\narguments: {}", "Good"), "b.md": "B" });
    const { text } = as({ roles: ["sre"] });
    write(top, { "a.md": md("roles: sre\narguments: {}", "{% if %}"), "b.md": md("title: B", "B2") });
    await soon(() => text("b")).toBe("B2");
    expect([await text("a"), await names()]).toEqual(["Good", ["b"]]);
    write(top, { "b.md": md("title: B", "B3") });
    await soon(() => text("b")).toBe("B3");
    expect(logs().filter((line) => line.includes("a.md"))).toEqual([
      expect.stringMatching(/^warn a.md:5: .*last good version/),
    ]);
    write(top, { "a.md": md("roles: sre", "Mended") });
    await soon(() => text("a")).toBe("Mended");
  });

  test("that tightens the rule withdraws the old version", async () => {
    const { top, names } = await watch({ "a.md": "Open" });
    write(top, { "a.md": md("roles: sre\narguments: {}", "{{ undeclared }}") });
    await soon(names).toEqual([]);
  });
});

test("a checkout gives one notice, and no client sees half of it", async () => {
  const branch = (name: string) =>
    Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`team-${index % 5}/${name}-${index}.md`, name]));
  const { top, server, names, reloads } = await watch(branch("old"));
  const { heard } = await connectOfficial(CLIENTS[1], (await server.listen(0)).url);
  // The client opens its stream after it has connected.
  await soon(() => (heard.length > 0 ? true : void server.sendPromptsListChanged())).toBe(true);
  await sleep(300);
  heard.length = 0;

  const seen = new Set<string>();
  for (const file of Object.keys(branch("old"))) unlinkSync(join(top, file));
  write(top, branch("new"));
  await soon(async () => {
    const listed = await names();
    seen.add(`${listed.length} ${[...new Set(listed.map((name) => name.split("-")[0]))]}`);
    return heard.length > 0 && listed[0];
  }).toBe("new-0");
  await sleep(500);
  expect([...seen].filter((state) => state !== "200 old")).toEqual(["200 new"]);
  expect([heard.length, reloads.length]).toEqual([1, 1]);
});

test("a save that changes nothing is no reload, and after close() nothing is", async () => {
  const { top, text, loaded, reloads } = await watch({ "a.md": "One" });
  write(top, { "a.md": "One", "server.log": "x" });
  await sleep(300);
  await loaded.close();
  write(top, { "a.md": "Two" });
  await sleep(300);
  expect([await text("a"), reloads]).toEqual(["One", []]);
});

test("each change is served when the system has no watches left", async () => {
  const full = Object.assign(new Error("System limit for number of file watchers reached"), { code: "ENOSPC" });
  const refusing = vi.spyOn(fs, "watch").mockImplementation(() => {
    throw full;
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    refusing.mockRestore();
    syncBuiltinESMExports();
  });
  const { top, names } = await watch({ "a.md": "A", "deep/b.md": "B" });
  await soon(() => refusing.mock.calls.length).toBeGreaterThan(0);
  await sleep(50);
  write(top, { "deep/b.md": md("roles: sre", "B"), "deep/new/c.md": "C" });
  await soon(names).toEqual(["a", "c"]);
});

test("a folder that vanishes stays served until it is back", async () => {
  const { top, text, logs } = await watch({ "library/a.md": "One" }, "library");
  rmSync(join(top, "library"), { recursive: true });
  await soon(() => logs().join()).toContain("There is no folder");
  expect(await text("a")).toBe("One");
  write(top, { "library/a.md": "Two" });
  await soon(() => text("a")).toBe("Two");
});

const template = (body: string) => md("arguments: {}", body);

test("code's prompt stays when the file of that name is saved", async () => {
  const { top, server, as, names, loaded } = await serve({ "deploy.md": "Open" }, { watch: true });
  server.removePrompt("deploy");
  server.prompt({ name: "deploy", roles: ["sre"] }, () => "Code");
  write(top, { "deploy.md": "Saved" });
  await soon(() => ids(loaded.report)).toEqual(["name-taken deploy.md"]);
  expect([await names(), await as({ roles: ["sre"] }).text("deploy")]).toEqual([[], "Code"]);
});

test("a checkout that begins while another is being read never gives a mix", async () => {
  const bodies = (version: number) =>
    Object.fromEntries(Array.from({ length: 8 }, (_, n) => [`p${n}.md`, template(`${version} {% render "p" %}`)]));
  const { top, text } = await serve({ ...bodies(0), "_partials/p.md": "0" }, { watch: true });
  const seen = new Set<string>();
  const look = setInterval(async () => seen.add(await text("p0")), 2);
  for (const [version, pause] of [150, 240, 255, 270, 0].entries()) {
    write(top, bodies(version + 1));
    await sleep(15);
    write(top, { "_partials/p.md": String(version + 1) });
    await sleep(pause);
  }
  await soon(() => text("p0")).toBe("5 5");
  clearInterval(look);
  expect([...seen].filter((each) => each[0] !== each[2])).toEqual([]);
});

test("nor does one that pauses", async () => {
  const files = { "a.md": template('0 {% render "p" %}'), "_partials/p.md": "0", ".git/HEAD": "" };
  const { top, text, reloads } = await serve(files, { watch: true });
  write(top, { ".git/index.lock": "", "a.md": template('1 {% render "p" %}') });
  await sleep(700);
  write(top, { "_partials/p.md": "1" });
  rmSync(join(top, ".git/index.lock"));
  await soon(() => text("a")).toBe("1 1");
  expect(reloads).toHaveLength(1);
});
