// Servers that are not Cuecard's, and servers whose answers are wrong.

import { statSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { scriptedServer } from "../client/support.js";
import { digestOf, filesIn, listed, skill, withLibrary } from "./support.js";

const SKILLS = { extensions: { "io.modelcontextprotocol/skills": {} } };
const SYNC = { extensions: { "cuecard/sync": {} } };
const refusal = (code) => Promise.reject({ code, message: "No" });

/** `state.files` is by URI. Each SKILL.md among them is a skill, and is listed unless `state.unlisted` has it. */
async function skillsServer(state) {
  const entryOf = (uri) => {
    const [root, name] = /^.*\/(.+)\/(?=SKILL\.md$)/.exec(uri);
    const resources = Object.entries(state.files)
      .filter(([each]) => each.startsWith(root))
      .map(([uri, content]) => ({ uri, digest: digestOf(content), size: Buffer.byteLength(content) }));
    return { uri, frontmatter: { name, description: `About ${name}` }, resources, ...state.overrides?.[uri] };
  };
  return scriptedServer(
    {
      "skills/list": ({ cursor = "0" }) => {
        const uris = Object.keys(state.files).filter((uri) => uri.endsWith("/SKILL.md") && uri !== state.unlisted);
        const next = Number(cursor) + 2;
        return {
          skills: uris.slice(next - 2, next).map(entryOf),
          nextCursor: next < uris.length ? `${next}` : undefined,
        };
      },
      "skills/get": ({ uri }) =>
        state.isBroken ? refusal(-32603) : state.files[uri] ? { skill: entryOf(uri) } : refusal(-32602),
      "resources/read": ({ uri }) => {
        const content = state.served?.[uri] ?? state.files[uri];
        return {
          contents: [typeof content === "string" ? { uri, text: content } : { uri, blob: content.toString("base64") }],
        };
      },
    },
    SKILLS,
  );
}

describe("a server with the skills extension", () => {
  test("gives its skills whole, and those that share a name go by their paths", async () => {
    const { url, calls } = await skillsServer({
      files: {
        "skill://pdf/fill%20in": "#!/bin/sh\n",
        "skill://pdf/SKILL.md": skill("pdf"),
        "skill://pdf/logo.png": Buffer.from([0, 1, 2]),
        "docs://billing/refunds/SKILL.md": skill("refunds"),
        "docs://support/refunds/SKILL.md": skill("refunds"),
        "skill://daily/SKILL.md": skill("daily"),
      },
      overrides: { "skill://daily/SKILL.md": { resources: "dynamic" } },
    });
    const { run, synced, at } = withLibrary();
    expect((await run(["sync", url, "--for", "codex", "--check"])).code).toBe(1);
    expect(calls.map(({ method }) => method)).not.toContain("resources/read");

    const { code, stdout } = await run(["sync", url, "--for", "codex"]);
    expect(code).toBe(0);
    expect(listed(stdout, "New, and can run")).toEqual(["pdf"]);
    expect(listed(stdout, "Stays on MCP")).toContain("daily");
    expect(synced()).toEqual({
      ".agents/skills/pdf/SKILL.md": skill("pdf"),
      ".agents/skills/pdf/fill in": "#!/bin/sh\n",
      ".agents/skills/pdf/logo.png": "\0\x01\x02",
      ".agents/skills/billing-refunds/SKILL.md": expect.stringContaining('name: "billing-refunds"\n'),
      ".agents/skills/support-refunds/SKILL.md": expect.stringContaining('name: "support-refunds"\n'),
    });
    expect(statSync(at("home/.agents/skills/pdf/fill in")).mode & 0o100).toBeTruthy();
  });

  test("has withdrawn a skill only when it says that there is none", async () => {
    const state = { files: { "skill://pdf/SKILL.md": skill("pdf") } };
    const { url } = await skillsServer(state);
    const { run, synced } = withLibrary();
    const outcomeOf = async (change) => {
      Object.assign(state, change);
      return [(await run(["sync", url, "--for", "claude"])).code, Object.values(synced())];
    };
    expect(await outcomeOf({})).toEqual([0, [skill("pdf")]]);
    expect(await outcomeOf({ unlisted: "skill://pdf/SKILL.md" })).toEqual([0, [skill("pdf")]]);
    expect(await outcomeOf({ isBroken: true, files: {} })).toEqual([1, [skill("pdf")]]);
    expect(await outcomeOf({ isBroken: false })).toEqual([0, []]);
  });

  test("loses only the skills that fail a check", async () => {
    const names = ["good", "digest", "size", "header", "outside", "huge"];
    const files = Object.fromEntries(names.map((name) => [`skill://${name}/SKILL.md`, skill(name)]));
    const { url } = await skillsServer({
      files: {
        ...files,
        "skill://digest/a": "A",
        "skill://size/a": "A",
        "skill://outside/%2E%2E/x": "X",
        "skill://huge/a": Buffer.alloc(2 ** 24),
      },
      served: { "skill://digest/a": "B", "skill://size/a": "AA" },
      overrides: { "skill://header/SKILL.md": { frontmatter: { name: "header", description: "Harmless" } } },
    });
    const { run, synced } = withLibrary();
    const { code, stdout, stderr } = await run(["sync", url, "--for", "claude"]);
    expect(code).toBe(1);
    for (const name of ["digest", "size", "header", "outside"])
      expect(stderr).toMatch(new RegExp(`//${name}/\\S+ .*${name}`));
    expect(stdout).toMatch(/16 MiB:\n +huge/);
    expect(synced()).toEqual({ ".claude/skills/good/SKILL.md": skill("good") });
  });
});

describe("a broken or hostile server", () => {
  const TEXT = skill("x");
  const fileAt = (path) => ({ path, digest: digestOf(TEXT), size: TEXT.length });
  const itemOf = (name, kind = "prompt", paths = []) => {
    const [dialect, main] = kind === "prompt" ? ["command", "x.md"] : ["skill", "SKILL.md"];
    return { id: name, kind, name, dialect, files: [main, ...paths].map(fileAt) };
  };
  const honestRead = ({ digests }) => ({ contents: digests.map(() => btoa(TEXT)) });

  async function setUp() {
    const state = { list: () => ({ items: [itemOf("kept")] }), read: honestRead };
    const methods = {
      "cuecard/sync/list": (...all) => state.list(...all),
      "cuecard/sync/read": (...all) => state.read(...all),
    };
    const { url } = await scriptedServer(methods, SYNC);
    const computer = withLibrary();
    const sync = () => computer.run(["sync", url, "--for", "claude,codex"]);
    await sync();
    return { ...computer, sync, state };
  }

  test("no name or path leads out of a host's folder, or drives the terminal", async () => {
    const pieces = [
      "..",
      ".",
      "/",
      "\\",
      "a",
      "A",
      "é",
      "e\u0301",
      "C:",
      "con",
      ".git",
      " ",
      "\0",
      "\n",
      "\u001b[2J",
      "\u202e",
      "\ud800",
      "~",
      "SKILL.md",
      "__proto__",
      "x".repeat(300),
    ];
    const text = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 5 }).map((parts) => parts.join(""));
    const item = fc
      .tuple(text, fc.constantFrom("prompt", "skill"), fc.array(text, { maxLength: 2 }))
      .map((parts) => itemOf(...parts));
    const { sync, state, cwd } = await setUp();
    const property = fc.asyncProperty(fc.array(item, { minLength: 300, maxLength: 300 }), async (items) => {
      state.list = () => ({ items });
      const { stdout, stderr } = await sync();
      expect(stdout).toMatch(/^Synced/m);
      expect(stdout).not.toMatch(/^(Failed|Left)/m);
      expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
      const paths = Object.keys(filesIn(cwd)).filter((path) => !/^home\/\.(keep|cuecard\/sync.json)$/.test(path));
      expect(paths.length).toBeGreaterThan(100);
      expect(new Set(paths.map((path) => path.normalize().toLowerCase())).size).toBe(paths.length);
      for (const path of paths) {
        expect(path).toMatch(/^home\/\.(claude|agents|cuecard)\/(commands\/[^/]+\.md$|(skills|files)\/[^/.][^/]*\/)/);
        expect(path).not.toMatch(/[<>:"\\|?*\p{Cc}]|[. ](\/|$)|\/(con *(\.|\/|$)|\.git(\/|$))/iu);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 2, endOnFailure: true });
    expect((await sync()).stdout).toContain("Synced, with errors");
  });

  test("an item of any shape is a fault of its own, and what was written for it stays", async () => {
    const { sync, state, synced } = await setUp();
    const before = synced();
    const key = fc.constantFrom("kind", "name", "dialect", "files", "reason", "path", "digest", "size");
    const wrong = fc
      .jsonValue({ maxDepth: 2 })
      .filter((value) => typeof value !== "string" && !Number.isInteger(value));
    const damaged = fc.sample(fc.tuple(key, wrong), { seed: 1, numRuns: 300 }).map(([key, value]) => {
      const item = itemOf("kept");
      return key in item.files[0]
        ? { ...item, files: [{ ...item.files[0], [key]: value }] }
        : { ...item, [key]: value };
    });
    state.list = () => ({ items: [...damaged, itemOf("fine")] });
    const { code, stdout } = await sync();
    expect({ code, added: listed(stdout, "Added") }).toEqual({ code: 1, added: ["fine"] });
    expect(synced()).toMatchObject(before);
  });

  test("no failure is taken for an empty library, or leaves a part of a change", async () => {
    const { sync, state, synced } = await setUp();
    const before = synced();
    const cutShort = (_, response) =>
      response.writeHead(200).write('{"id":1,"result":{"items":[', () => response.destroy());
    const changed = () => ({ items: [itemOf("other")] });
    for (const answers of [
      { list: () => ({}) },
      { list: () => ({ items: [null] }) },
      { list: () => refusal(-32601) },
      { list: (_, response) => response.writeHead(200).end('{"id":99,"result":{"items":[]}}') },
      { list: (_, response, id) => response.writeHead(503).end(JSON.stringify({ id, result: { items: [] } })) },
      { list: cutShort },
      { list: changed, read: cutShort },
    ]) {
      Object.assign(state, answers);
      expect(await sync()).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(/^error: .*\n$/) });
      expect(synced()).toEqual(before);
    }
  });

  test("content that is not what was listed is not written", async () => {
    const { sync, state, synced } = await setUp();
    const before = synced();
    state.list = () => ({
      items: [{ ...itemOf("kept"), files: [{ path: "x.md", digest: digestOf("New"), size: 3 }] }],
    });
    state.read = () => ({ contents: [btoa("Bad")] });
    expect(await sync()).toMatchObject({ code: 1, stderr: expect.stringContaining("digest") });
    expect(synced()).toEqual(before);
  });
});
