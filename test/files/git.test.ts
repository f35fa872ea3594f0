import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { checkPrompts, loadPrompts } from "cuecard/files";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { workspace } from "../cli/run.js";
import { makeServer } from "../support/server.js";
import { repositoryWith } from "./git.js";
import { type Files, folderWith, ids, lines, serve, skill, soon, write } from "./support.js";

const manifest = (url: string, more = "") => ({ "cuecard.yaml": `sources:\n  vendor: { git: "${url}"${more} }\n` });
const serveWithData = (files: Files, options = {}) => serve(files, { data: folderWith({}), ...options });

async function httpRemote(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, "listening");
  return `127.0.0.1:${server.address().port}`;
}

describe("a git source", () => {
  test("gives a part of a repository, at a tag, with its commit", async () => {
    const vendor = repositoryWith({ "kit/a.md": "Old", "kit/s/SKILL.md": skill("s"), "other.md": "x" });
    vendor.git("tag", "--annotate", "--message", "Five", "v5");
    vendor.commit({ "kit/a.md": "New" });
    const { names, client, report } = await serveWithData(manifest(vendor.url, ", ref: v5, path: kit"));
    expect(await names()).toEqual(["vendor.a", "vendor.s"]);
    expect(await client.getPrompt("vendor.a")).toMatchObject({
      messages: [{ content: { text: "Old" } }],
      _meta: { "cuecard/version": { commit: vendor.first } },
    });
    expect(report.prompts[0].file).toBe("[vendor]/kit/a.md");
  });

  test("is locked by update, stays there, and then needs no remote", async () => {
    const vendor = repositoryWith({ "a.md": "One" });
    const { cwd, run, write } = workspace({ "lib/cuecard.yaml": manifest(vendor.url)["cuecard.yaml"] });
    const cuecard = (...args: string[]) => run([...args, "--data", "data"]);
    const problems = async (data = "data") => ids(await checkPrompts(join(cwd, "lib"), { data: join(cwd, data) }));
    expect(await problems()).toEqual(["unlocked-source cuecard.yaml"]);
    expect((await cuecard("update", "lib")).stdout).toBe(`vendor is locked at ${vendor.first.slice(0, 12)}\n`);
    expect(JSON.parse(readFileSync(join(cwd, "lib/cuecard.lock"), "utf8"))).toEqual({
      version: 1,
      sources: { vendor: { git: vendor.url, ref: "HEAD", commit: vendor.first } },
    });

    vendor.commit({ "a.md": "Two", "broken.md": "---\ntitle: Never closed" });
    expect(await problems("another-machine")).toEqual([]);
    renameSync(join(vendor.folder, ".git"), join(vendor.folder, "away"));
    expect((await cuecard("get", "lib", "vendor.a")).stdout).toBe("One");
    expect(await problems("a-third")).toEqual(["fetch-failed cuecard.yaml"]);
    renameSync(join(vendor.folder, "away"), join(vendor.folder, ".git"));
    expect((await cuecard("update", "lib", "vendor")).stdout).toContain("moves from");
    expect((await cuecard("get", "lib", "vendor.a")).stdout).toBe("Two");

    write("lib/cuecard.yaml", manifest(vendor.url, ", ref: main")["cuecard.yaml"]);
    expect(await problems()).toEqual(["bad-lock cuecard.yaml"]);
    write("lib/cuecard.lock", '{ "version": 2 }');
    expect(await cuecard("update", "lib")).toMatchObject({ code: 1, stderr: expect.stringContaining("newer Cuecard") });
  });

  test("follows its lock in a running server, and stays when the lock is deleted", async () => {
    const vendor = repositoryWith({ "a.md": "One" });
    const second = vendor.commit({ "a.md": "Two" });
    vendor.commit({ "a.md": "Unreviewed" });
    const lock = (commit: string) => ({
      "cuecard.lock": JSON.stringify({ version: 1, sources: { vendor: { git: vendor.url, ref: "HEAD", commit } } }),
    });
    const sources = `sources: { vendor: { git: "${vendor.url}" }, own: { path: own } }`;
    const files = { "cuecard.yaml": sources, "own/b.md": "B", ...lock(vendor.first) };
    const { top, text } = await serveWithData(files, { watch: true });
    write(top, lock(second));
    await soon(() => text("vendor.a")).toBe("Two");
    rmSync(join(top, "cuecard.lock"));
    write(top, { "own/b.md": "B2" });
    await soon(() => text("own.b")).toBe("B2");
    expect(await text("vendor.a")).toBe("Two");
  });

  test("keeps out of a restricted source in the same repository, at any ref", async () => {
    const vendor = repositoryWith({ "a.md": "A", "staff/b.md": "SECRET" });
    const sources = (path: string) => ({
      "cuecard.yaml": `sources:
        all: { git: "${vendor.url}", public: true }
        staff: { git: "${vendor.url}", ref: main, path: ${path}, roles: [staff] }`,
    });
    expect(await (await serveWithData(sources("staff"))).names()).toEqual(["all.a"]);
    expect(await (await serveWithData(sources("misspelt"))).names()).toEqual([]);
  });

  test("follows a link to another folder of its repository, and none beyond that", async () => {
    const vendor = repositoryWith({
      "kit/up.md": { link: "../shared/open.md" },
      "kit/staff.md": { link: "../shared/staff.md" },
      "kit/disk.md": { link: join(folderWith({ "secret.md": "SECRET" }), "secret.md") },
      "shared/open.md": "Open",
      "shared/staff.md": "---\nroles: [staff]\n---\nStaff",
    });
    const { names, as } = await serveWithData(manifest(vendor.url, ", path: kit"));
    expect([await names(), await as({ roles: ["staff"] }).names()]).toEqual([
      ["vendor.up"],
      ["vendor.staff", "vendor.up"],
    ]);
  });

  test("is warned of a submodule and of a file in LFS, with the way out", async () => {
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"0".repeat(64)}\nsize 9\n`;
    const vendor = repositoryWith({ "skills/s/SKILL.md": "Do it.", "skills/s/logo.png": pointer });
    vendor.git("update-index", "--add", "--cacheinfo", `160000,${vendor.first},skills/far`);
    vendor.git("commit", "--message", "Add a submodule");
    const { report } = await serveWithData(manifest(vendor.url));
    expect(report.problems).toMatchObject([
      { id: "not-in-commit", file: "[vendor]/skills/far", message: expect.stringContaining("as a git source") },
      { id: "not-in-commit", file: "[vendor]/skills/s/logo.png", message: expect.stringContaining("without LFS") },
    ]);
  });
});

describe("git", () => {
  test("runs no hook or filter, and leaves alone the repository of a hook that started it", async () => {
    const top = folderWith({});
    const vendor = repositoryWith({ "a.md": "A", ".gitattributes": "* filter=mark" });
    write(top, {
      "hooks/reference-transaction": `#!/bin/sh\ntouch ${top}/ran\n`,
      config: `[core]\nhooksPath = ${top}/hooks\n[filter "mark"]\nsmudge = touch ${top}/ran\n`,
    });
    chmodSync(join(top, "hooks/reference-transaction"), 0o755);
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv("GIT_CONFIG_GLOBAL", join(top, "config"));
    vi.stubEnv("GIT_OBJECT_DIRECTORY", join(top, "objects"));
    expect(await (await serveWithData(manifest(vendor.url))).names()).toEqual(["vendor.a"]);
    expect([existsSync(join(top, "ran")), existsSync(join(top, "objects"))]).toEqual([false, false]);
  });

  test.each([
    ["git: --upload-pack=x", "a git URL starts with"],
    ['git: "ext::sh"', "a git URL starts with"],
    ["git: ssh://-oOption/x", "cannot start with '-'"],
    ["git: ./repo, ref: --upload-pack=x", "a ref is"],
    ['git: ./repo, ref: "a:refs/heads/b"', "a ref is"],
    ['git: "https://ada:pa/ss@127.0.0.1/x"', "a git URL needs"],
  ])("is not started for { %s }", async (source, complaint) => {
    const data = join(folderWith({}), "data");
    const report = await checkPrompts(folderWith({ "cuecard.yaml": `sources: { v: { ${source} } }` }), { data });
    expect(lines(report)).toEqual([expect.stringContaining(complaint)]);
    expect([lines(report).join().includes("ada"), existsSync(data)]).toEqual([false, false]);
  });

  test("never asks for a password, and no message shows one", async () => {
    const host = await httpRemote((_, response) => response.writeHead(401, { "www-authenticate": "Basic" }).end());
    const { cwd, run, write } = workspace();
    write("ask", `#!/bin/sh\ntouch ${cwd}/asked\n`);
    chmodSync(join(cwd, "ask"), 0o755);
    const env = { SSH_ASKPASS: join(cwd, "ask"), no_proxy: "127.0.0.1" };
    const logins = ["", "hunter2@", "ada:hunter2@"];
    const runs = logins.map((login) => run(["list", `git+http://${login}${host}/x.git`, "--data", "data"], { env }));
    for (const { code, stderr } of await Promise.all(runs)) {
      expect([code, stderr.includes("hunter2")]).toEqual([1, false]);
      expect(stderr).toContain(`cannot fetch 'HEAD' from http://${host}/x.git`);
    }
    expect(existsSync(join(cwd, "asked"))).toBe(false);
  });

  test("shows that it is waiting, and gives up on a remote that is silent", async () => {
    const host = await httpRemote(() => {});
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv("CUECARD_GIT_TIMEOUT", "2.2");
    vi.stubEnv("no_proxy", "127.0.0.1");
    const server = makeServer();
    const loading = loadPrompts(server, `git+http://${host}/x.git`, { data: folderWith({}) });
    await expect(loading).rejects.toThrow("no answer for 2.2 s");
    expect(server.logged[0].message).toBe(`Fetching http://${host}/x.git: waiting for an answer`);
  });
});

test("a git URL is a target, whose last copy does when the remote is gone", async () => {
  const library = repositoryWith({ "a.md": "Main" });
  library.git("switch", "--create", "team/next");
  library.commit({ "a.md": "Next" });
  library.commit({ "b.md": "---\nroles: [a\n---\nx" });
  const { run } = workspace();
  const cuecard = (command: string, ref: string, ...rest: string[]) =>
    run([command, `git+${library.url}#${ref}`, ...rest, "--data", "data"]);
  const [main, pinned, checked, unknown] = await Promise.all([
    cuecard("get", "main", "a"),
    cuecard("get", library.first, "a"),
    cuecard("check", "team/next"),
    cuecard("list", "nope"),
  ]);
  expect([main.stdout, pinned.stdout, checked.code]).toEqual(["Main", "Main", 1]);
  expect(checked.stdout).toMatch(/^b\.md:2: error/m);
  expect(unknown.stderr).toContain("cannot fetch 'nope'");
  rmSync(join(library.folder, ".git"), { recursive: true });
  expect((await cuecard("get", "team/next", "a")).stdout).toBe("Next");
});

test("a short hash is told to be a full one", async () => {
  const { url, first } = repositoryWith({ "a.md": "x" });
  const top = folderWith({ "cuecard.yaml": `sources: { v: { git: "${url}", ref: "${first.slice(0, 8)}" } }` });
  const { problems } = await checkPrompts(top, { data: folderWith({}) });
  expect(problems.map(({ message }) => message).join()).toContain("give its full hash");
});

test("a dozen git sources, fetched at once, bring no warning from Node", async () => {
  const sources = Array.from(
    { length: 12 },
    (_, at) => `  s${at}: { git: "${repositoryWith({ "a.md": "A" }).url}" }\n`,
  );
  const { run, cwd } = workspace({ "prompts/cuecard.yaml": `sources:\n${sources.join("")}` });
  const { stdout, stderr } = await run(["list", "prompts", "--data", join(cwd, "data")]);
  expect(stdout).toContain("s11.a");
  expect(stderr).not.toContain("MaxListenersExceededWarning");
});
