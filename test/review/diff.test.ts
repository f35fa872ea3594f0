import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { marked } from "marked";
import { expect, test } from "vitest";
import { repositoryWith } from "../files/git.js";
import { folderWith, serve } from "../files/support.js";
import { edited, file, SECRET, skill, template } from "./edited.js";

test("text is compared through partials, attachments, branches and a skill's files", async () => {
  const { outline, cwd } = edited(
    {
      "branch.md": template("deep: { default: false }", 'Go\n{% if deep %}\n{% render "outer" %}\n{% endif %}'),
      "_partials/outer.md": '{% render "inner" %}',
      "_partials/inner.md": "Slowly",
      "passes.md": template("", '{%- render "inner", pace: 1 -%}'),
      "attaches.md": template("", '{% attach "guide.txt" %}'),
      "guide.txt": "One",
      "refactored.md": template("", "Same words"),
      "default.md": template("limit: { default: 5 }", "At most {{ limit }}"),
      "tools.md": file("allowed-tools: Read"),
      "gemini.toml": 'prompt = "Old"',
      "resaved.md": file("description: A\ntitle: B", "One\nTwo"),
      "pdf/SKILL.md": skill("pdf"),
      "pdf/gone.txt": "Gone",
      "pdf/run.sh": "true",
    },
    {
      "_partials/inner.md": "Quickly",
      "guide.txt": "Two",
      "refactored.md": template("", '{% render "words" %}'),
      "_partials/words.md": "Same words",
      "default.md": template("limit: { default: 3 }", "At most {{ limit }}"),
      "tools.md": file("allowed-tools: Bash"),
      "gemini.toml": 'prompt = "New"',
      "resaved.md": `\ufeff${file('title: "B"\ndescription: A', "One\nTwo\n").replaceAll("\n", "\r\n")}`,
      "pdf/gone.txt": null,
      "pdf/pdf.test.yaml": "- { prompt: pdf, snapshot: true }",
    },
  );
  chmodSync(join(cwd, "pdf/run.sh"), 0o755);
  expect(await outline()).toEqual({
    branch: "changed, text -Slowly, text +Quickly",
    passes: "changed, text -Slowly, text +Quickly",
    attaches: "changed, guide.txt -One, guide.txt +Two",
    default: "changed, argument-default, text -At most 5, text +At most 3",
    tools: "changed, tool-grant!runs, header -allowed-tools: Read, header +allowed-tools: Bash",
    gemini: "changed, text -Old, text +New",
    pdf: "changed, gone.txt -Gone, run.sh +(executable)",
  });
});

test("a name that is lost, or given to another file, breaks callers", async () => {
  const { outline, changes } = edited(
    {
      "cuecard.yaml": "aliases: { dropped: kept, turned: kept }",
      "kept.md": "Kept",
      "other.md": "Other",
      "gone.md": "Gone",
      "renamed.md": "Renamed",
      "aliased.md": "Aliased",
      "db/seed.md": "Seed",
      "a/tie.md": "Tie",
      "a/moved.md": "Moved",
      "a/view.md": "View",
    },
    {
      "cuecard.yaml": "aliases: { turned: other, aliased: successor }",
      "gone.md": null,
      "renamed.md": null,
      "new-name.md": "Renamed",
      "aliased.md": null,
      "successor.md": "Aliased",
      "seed.md": "Top",
      "b/tie.md": "Rival",
      "a/moved.md": null,
      "b/moved.md": "Moved",
      "view.md": file("roles: [sre]", "Ours"),
    },
  );
  expect(await outline()).toMatchObject({
    kept: "changed, name-reassigned!breaking, name-lost!breaking",
    gone: "removed, name-lost!breaking",
    "new-name": "moved, name-lost!breaking, renamed, moved",
    successor: "moved, renamed, moved",
    "db.seed": "changed, name-reassigned!breaking, renamed",
    "a.tie": "changed, name-ambiguous!breaking, renamed",
    moved: "moved, moved",
  });
  const { findings } = (await changes()).find(({ file }) => file === "a/view.md");
  expect(findings[0].message).toBe("the name 'view' now gives 'view.md' for role 'sre'");
});

test("a name is reported exactly if some caller, on a real server, no longer gets by it what they did", async () => {
  const roles = fc.constantFrom(undefined, ["a"], ["b"], ["a", "b"]);
  const place = fc.record({ roles, isInBase: fc.boolean(), isInHead: fc.constantFrom(true, true, false) });
  const folders = ["", "x/", "y/", "x/z/"];
  const names = fc.sample(fc.array(place, { minLength: 4, maxLength: 4 }), { seed: 15, numRuns: 80 });
  const side = (isIn) =>
    Object.fromEntries(
      names.flatMap((places, index) =>
        places.flatMap((place, at) => {
          const path = `${folders[at]}n${index}.md`;
          return isIn(place) ? [[path, file(JSON.stringify({ roles: place.roles }), path)]] : [];
        }),
      ),
    );
  const [before, after] = [side((place) => place.isInBase), side((place) => place.isInBase || place.isInHead)];
  const servers = await Promise.all([before, after].map((files) => serve(files)));
  const expected = new Set();
  for (const roles of [[], ["a"], ["b"], ["a", "b"]]) {
    const clients = servers.map(({ as }) => as({ roles }));
    for (const index of names.keys()) {
      const [was, is] = await Promise.all(clients.map(({ text }) => text(`n${index}`).catch(() => undefined)));
      if (was !== undefined && was !== is) expected.add(`n${index}`);
    }
  }
  const findings = (await edited(before, after).changes()).flatMap((change) => change.findings);
  expect(expected.size).toBeGreaterThan(15);
  expect(new Set(findings.flatMap(({ message }) => /^the name '(n\d+)'/.exec(message)?.[1] ?? []))).toEqual(expected);
});

test("an argument breaks callers only if a call that worked no longer does", async () => {
  const cases = [
    ["a: {}, b: {}", "a: {}", "argument-removed!breaking"],
    ["a: {}", "a: {}, b: {}", "argument-added"],
    ["a: {}", "b: {}, a: {}", "argument-added, argument-moved!breaking"],
    ["a: {}", "a: {}, b: { required: true }", "argument-required!breaking"],
    ["a: {}", "a: {}, b: { required: true, default: x }", "argument-added"],
    ["a: {}", "a: { required: true }", "argument-required!breaking"],
    ["a: { required: true }", "a: {}", "argument-optional"],
    ["a: {}", "a: { type: integer }", "argument-type!breaking"],
    ["a: { type: integer }", "a: { type: number }", "argument-type"],
    ["a: { type: number }", "a: {}", "argument-type"],
    ["a: {}", "a: { enum: [x] }", "argument-values!breaking"],
    ["a: { enum: [x, y] }", "a: { enum: [x] }", "argument-values!breaking"],
    ["a: { enum: [x] }", "a: { enum: [x, y] }", "argument-values"],
  ];
  const side = (column) => Object.fromEntries(cases.map((row, index) => [`p${index}.md`, template(row[column])]));
  const expected = cases.map(([, , findings], index) => [`p${index}`, `changed, ${findings}`]);
  expect(await edited(side(0), side(1)).outline()).toEqual(Object.fromEntries(expected));
});

test("access is wider exactly if some caller passes the new rule and not the old", async () => {
  const list = fc.option(fc.subarray(["a", "b", "c"]), { nil: undefined, freq: 3 });
  const rule = fc.record({ roles: list, permissions: list });
  const pairs = fc.sample(fc.tuple(rule, rule, fc.boolean()), { seed: 15, numRuns: 300 });
  const pathOf = (index) => `${pairs[index][2] ? "ruled" : "open"}/p${index}.md`;
  const side = (column) =>
    Object.fromEntries(pairs.map((pair, at) => [pathOf(at), file(JSON.stringify(pair[column]))]));
  const manifest = (roles) => ({
    "cuecard.yaml": `sources: { open: { path: open, public: true }, ruled: { path: ruled, roles: [${roles}] } }`,
  });
  const sets = ["", "a", "b", "c", "ab", "ac", "bc", "abc"];
  const holds = (wanted, held) => !wanted || wanted.some((name) => held.includes(name));
  const passes = (own, outer, roles, permissions) =>
    holds(own.roles, roles) && holds(own.permissions, permissions) && holds(outer, roles);
  const expected = pairs.flatMap(([before, after, isRuled], index) => {
    const [was, is] = isRuled
      ? [
          ["a", "b"],
          ["b", "c"],
        ]
      : [];
    const isWider = sets.some((roles) =>
      sets.some((perms) => passes(after, is, roles, perms) && !passes(before, was, roles, perms)),
    );
    return isWider ? pathOf(index) : [];
  });
  const changes = await edited({ ...side(0), ...manifest("a, b") }, { ...side(1), ...manifest("b, c") }).changes();
  const found = changes.filter(({ findings }) => findings.some(({ impact }) => impact === "access"));
  expect(expected.length).toBeGreaterThan(50);
  expect(found.map(({ file }) => file).sort()).toEqual(expected.sort());
});

test("access widens through filters, moves, copies, partials and who may invoke", async () => {
  const sources = (exclude, more = "") =>
    `sources:\n  open: { path: open, prefix: false, public: true, exclude: [${exclude}] }\n  sec: { path: sec, roles: [sec] }\n${more}`;
  const restricted = (body) => file("roles: [sec]\narguments: {}", body);
  const { outline } = edited(
    {
      "cuecard.yaml": sources("legacy"),
      "open/legacy.md": "Legacy",
      "drafts/draft.md": "Draft",
      "sec/triage.md": `Look.\n- ${SECRET}\nThis line is in an open prompt as well.`,
      "sec/moved.md": "Moved text",
      "open/plain.md": "This line is in an open prompt as well.",
      "open/vault.md": restricted('{% render "code" %}'),
      "open/_partials/code.md": "hunter2",
      "open/renders.md": template("", "Hello"),
      "open/model.md": file("disable-model-invocation: true"),
      "open/user.md": file("user-invocable: false"),
      "open/closing.md": "Closing",
    },
    {
      "cuecard.yaml": sources("", "  drafts: { path: drafts, public: true }"),
      "sec/moved.md": null,
      "open/elsewhere.md": "Moved text",
      "open/pasted.md": `Mind this. ${SECRET}`,
      "open/innocent.md": "Look.\nThis line is in an open prompt as well.",
      "open/as-narrow.md": restricted(SECRET),
      "open/renders.md": template("", '{% render "code" %}'),
      "open/model.md": "Text",
      "open/user.md": "Text",
      "open/closing.md": file("roles: [sec]", "Closing"),
    },
  );
  const wider = Object.entries(await outline()).flatMap(
    ([name, text]) => /([\w-]+)!access/.exec(text)?.[1].concat(" ", name) ?? [],
  );
  expect(wider.sort()).toEqual([
    "access-widened elsewhere",
    "invoker-added model",
    "invoker-added user",
    "newly-served drafts.draft",
    "newly-served legacy",
    "restricted-text pasted",
    "restricted-text renders",
  ]);
});

test("restricted text is found anywhere in a header, and a comment there is a change", async () => {
  const headers = [
    `# ${SECRET}`,
    `#${SECRET}`,
    `title: Fix # ${SECRET}`,
    `notes: ${SECRET}`,
    `title: "First. ${SECRET}"`,
    `prompt: ${SECRET}`,
    `notes: >\n  ${SECRET.replace(" keys", "\n  keys")}`,
    `metadata: { notes: [${SECRET}] }`,
  ];
  const side = (headerOf) => Object.fromEntries(headers.map((header, at) => [`p${at}.md`, file(headerOf(header))]));
  const { changes } = edited(
    {
      ...side(() => "title: Fix"),
      "s.md": file("roles: [a]", SECRET),
      "t.toml": 'prompt = "A"',
      "k/SKILL.md": skill("k"),
    },
    { ...side((header) => header), "t.toml": `# ${SECRET}\nprompt = "A"`, "k/more.md": file(`notes: "${SECRET}"`) },
  );
  const found = await changes();
  expect(found).toHaveLength(headers.length + 2);
  for (const { name, findings, patches } of found) {
    expect(findings, name).toMatchObject([{ id: "restricted-text", impact: "access" }]);
    expect(JSON.stringify(patches), name).toContain(SECRET);
  }
});

test("access widens when a file that was kept back goes with a prompt", async () => {
  const skills = Object.fromEntries(["a", "b", "c"].map((name) => [`${name}/SKILL.md`, skill(name)]));
  const ruled = (body) => file("roles: [hr]", body);
  const { outline } = edited(
    {
      ...skills,
      "a/priv.md": ruled("One"),
      "b/priv.md": ruled("Two"),
      "c/priv.md": ruled(SECRET),
      "_partials/spare.md": "Spare",
    },
    {
      "a/priv.md": "Edited",
      "b/priv.md": null,
      "b/moved.md": "Two",
      "c/new.md": "New",
      "e.md": `See. ${SECRET}`,
      "d.md": template("", '{% render "spare" %}'),
    },
  );
  expect(await outline()).toEqual({
    a: "changed, newly-served!access, priv.md ----, priv.md -roles: [hr], priv.md ----, priv.md -One, priv.md +Edited",
    b: "changed, restricted-text!access, priv.md ----, priv.md -roles: [hr], priv.md ----, priv.md -Two, moved.md +Two",
    c: "changed, new.md +New",
    d: "added, audience, text +Spare",
    e: `added, audience, restricted-text!access, text +See. ${SECRET}`,
  });
});

test("a channel widens access when somebody gets a ref that they did not", async () => {
  const manifest = (...channels) => ({ "a.md": "A", "cuecard.yaml": `channels:\n  ${channels.join("\n  ")}` });
  const [{ findings }] = await edited(
    manifest(
      "same: { ref: x, users: [ada, bo] }",
      "grown: { ref: y, roles: [beta] }",
      "turned: { ref: z, users: [cy] }",
    ),
    manifest(
      "same: { ref: x, users: [ada] }",
      "grown: { ref: y, roles: [beta, qa] }",
      "turned: { ref: w, users: [cy] }",
    ),
  ).changes();
  expect(findings.filter(({ impact }) => impact).map(({ message }) => message)).toEqual([
    "the channel 'grown' now gives the ref 'y' to role 'beta' with user 'bo', role 'qa'",
    "the channel 'turned' now gives the ref 'w' to user 'cy'",
  ]);
});

test("channels that change order widen access for whoever is in both", async () => {
  const manifest = (...roles) => ({
    "a.md": "A",
    "cuecard.yaml": `channels: { ${roles.map((role) => `${role}: { ref: ${role}, roles: [${role}] }`)} }`,
  });
  expect(await edited(manifest("beta", "qa"), manifest("qa", "beta")).said("access")).toEqual([
    "cuecard.yaml: the channel 'qa' now gives the ref 'qa' to role 'qa' with role 'beta'",
  ]);
});

test("a file that is broken on one side is neither added nor removed", async () => {
  const { outline, diff } = edited(
    {
      "breaks.md": file("title: Fine"),
      "mended.md": file("roles: [a"),
      "opened.md": file("roles: [a"),
      "widened.md": file("roles: [a]\narguments: {}", "{{ x }}"),
      "stays.md": file("title: [a\narguments: [a"),
    },
    {
      "breaks.md": template("", "{{ x }}"),
      "mended.md": file("roles: [a]"),
      "opened.md": "Text",
      "widened.md": "Text",
    },
  );
  expect(await outline()).toEqual({
    breaks: "broken, not-served!breaking",
    mended: "mended, access-unknown, text +Text",
    opened: "mended, access-unknown!access, text +Text",
    widened: "mended, access-widened!access, text +Text",
  });
  const { stdout } = await diff();
  expect(stdout).toContain("error: breaks.md:4: the variable 'x' is not declared");
  expect(stdout).not.toContain("stays");
});

test("a folder below the top works, with links that leave it, and with a git source", async () => {
  const vendor = repositoryWith({ "tip.md": "Old" });
  const next = vendor.commit({ "tip.md": "New" });
  const manifest = (ref) =>
    `sources:\n  own: { path: ., links: true }\n  vendor: { git: ${vendor.url}, ref: "${ref}" }`;
  const { outline } = edited(
    {
      "team/lib/cuecard.yaml": manifest(vendor.first),
      "team/lib/near.md": { link: "../../shared/near.md" },
      "team/lib/far.md": { link: join(folderWith({ "far.md": "Far" }), "far.md") },
      "shared/near.md": "Near",
      "unrelated.md": "A",
    },
    { "team/lib/cuecard.yaml": manifest(next), "shared/near.md": "Nearer", "unrelated.md": "B" },
    "team/lib",
  );
  expect(await outline()).toEqual({
    "cuecard.yaml": "changed, setting, setting",
    "own.near": "changed, text -Near, text +Nearer",
    "vendor.tip": "changed, text -Old, text +New",
  });
  expect(await edited({ "a.md": "A" }, { "new/b.md": "B" }, "new").outline()).toEqual({
    b: "added, audience, text +B",
  });
});

test("the exit code tells a finding from a failure", async () => {
  const { run, diff, url, write } = edited({ "a.md": file("roles: [a]") }, { "a.md": "Text" });
  const codes = [[], ["--fail-on", "breaking"], ["--fail-on", "breaking,access"], ["--fail-on", "acess"]];
  expect(await Promise.all(codes.map(async (flags) => (await diff(...flags)).code))).toEqual([0, 0, 1, 2]);

  const shallow = folderWith({});
  execFileSync("git", ["clone", "--quiet", "--depth", "1", url, shallow]);
  write("cuecard.yaml", "sorces: {}");
  const failures = [
    [[".", "nope"], "There is no revision 'nope'."],
    [[".", "--", "--output=x"], "There is no revision '--output=x'."],
    [[shallow, "HEAD~1"], "This clone is shallow"],
    [[folderWith({}), "main"], "is not in a git repository"],
    [[".", "main"], "cannot be read as it is now: cuecard.yaml:1"],
  ];
  const results = await Promise.all(failures.map(([words]) => run(["diff", ...words])));
  expect(results).toEqual(failures.map(([, text]) => ({ code: 2, stdout: "", stderr: expect.stringContaining(text) })));
});

test("a prompt's text stays text in Markdown and in a terminal", async () => {
  const text =
    "```\n`````\n</details><img src=x> @LIVE [LIVE](http://example.com)\n::error::LIVE\n\u001b[2JLIVE\r# LIVE";
  const { diff } = edited(
    { "a.md": file('roles: ["`@LIVE <b>`"]', "Old") },
    { "a.md": text, "`@LIVE` <i>.md": template('x: { default: "``" }', "@LIVE") },
  );
  const markdown = (await diff("--format", "markdown")).stdout;
  const html = marked.parse(markdown);
  expect(html).toContain("LIVE");
  expect(html.replace(/<code[\s>][\s\S]*?<\/code>/g, "")).not.toMatch(/LIVE|<(?:img|a|b|i)\b/);
  const { stdout } = await diff();
  expect(markdown + stdout).not.toContain("\u001b");
  expect(stdout).not.toMatch(/^\s*::/m);
});

test("invisible characters are spelt out, and emoji are left whole", async () => {
  const emoji = "👩\u200d💻 🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
  const { diff } = edited({ "a.md": "Be kind" }, { "a.md": `Be kind\u{e0041}\u200b ${emoji}`, "b\u200b.md": "B" });
  for (const { stdout } of await Promise.all([diff(), diff("--format", "markdown")])) {
    expect(stdout).toContain(`Be kind<U+E0041><U+200B> ${emoji}`);
    expect(stdout).toContain("b<U+200B>.md");
  }
});

test("Markdown keeps within GitHub's limit, with what matters first, and one edit is shown once", async () => {
  const side = (word) =>
    Object.fromEntries(
      Array.from({ length: 200 }, (_, index) => [
        [`long-${index}.md`, `${word} ${index} 語語語\n`.repeat(index === 0 ? 5000 : 50)],
        [`shares-${index}.md`, template("", `Prompt ${index}\n{% render "common" %}`)],
      ]).flat(),
    );
  const { diff } = edited(
    { ...side("old"), "_partials/common.md": "Before", "z.md": file("roles: [a]") },
    { ...side("new"), "_partials/common.md": "After", "z.md": "Text" },
  );
  const { stdout } = await diff("--format", "markdown");
  expect(Buffer.byteLength(stdout)).toBeLessThan(65_536);
  expect(stdout.slice(0, 200)).toMatch(/401 changed.*1 with wider access[\s\S]*`z`/);
  expect(stdout).toContain("do not fit here");
  expect((await diff()).stdout.match(/\+ After/g)).toHaveLength(1);
});
