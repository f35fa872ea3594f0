import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { addKey } from "cuecard/keys";
import { beforeAll, describe, expect, test } from "vitest";
import { untilFileEnds, workspace } from "../cli/run.js";
import { repositoryWith } from "../files/git.js";
import { skill, soon } from "../files/support.js";
import { expectTexts, inBrowser, openPage } from "../support/browser.js";
import { SECRET, serveCatalogue, visitorAt, withKey } from "./serve.js";

const space = workspace({}, untilFileEnds());
const restricted = (text: string) => `---\nroles: [sre]\n---\n${text}`;
let day = 0;

/** Each commit is written in 2020, and lands on the next day of January 2024. */
function git(repository: string, args: string[], author = "Ada") {
  const settings = ["-c", `user.name=${author}`, "-c", "user.email=a@example.com", "-c", "init.defaultBranch=main"];
  const dates = { GIT_AUTHOR_DATE: "2020-01-01T12:00Z", GIT_COMMITTER_DATE: `2024-01-${10 + day}T12:00Z` };
  const options = { cwd: join(space.cwd, repository), env: { ...process.env, ...dates }, stdio: "pipe" } as const;
  return execFileSync("git", [...settings, ...args], options)
    .toString()
    .trim();
}

function commit(author: string, files: Record<string, string | null>, repository = "repo") {
  for (const [name, text] of Object.entries(files)) {
    if (text === null) rmSync(join(space.cwd, repository, name));
    else space.write(`${repository}/${name}`, text);
  }
  day++;
  for (const step of [["init"], ["add", "-A"], ["commit", "-m", "Secret subject"]]) git(repository, step, author);
  return git(repository, ["rev-parse", "HEAD"]);
}

const visitors = {};

beforeAll(async () => {
  commit("Vic", { "plugin/lint.md": "Lint\nVendor secret" }, "vendor");
  const locked = commit("Val", { "plugin/lint.md": "Lint\nMore" }, "vendor");
  const vendor = `  vendor: { git: "${pathToFileURL(join(space.cwd, "vendor"))}", ref: "${locked}", path: plugin, public: true }\n`;
  commit("Ada", {
    "cuecard.yaml": `sources:\n  open: { path: open, prefix: false, public: true }\n${vendor}channels:\n  canary: { ref: next, roles: [beta] }\n`,
    "open/review.md": "Review\nBe brief\n",
    "open/fixed.md": "Old",
    "open/signed.md": '---\narguments: {}\n---\n{% render "footer" %}',
    "open/_partials/footer.md": "Secret footer",
    "open/split.md": "Split\nSecret paragraph",
    "open/reused.md": "Secret of another file",
    "open/edited.md": "\uFEFFKept\r\nSecret until today\r\n",
    "open/skills/pdf/SKILL.md": skill("pdf"),
  });
  commit("Bob", { "open/review.md": "Review\nBe kind\nBe fair\n", "open/reused.md": null });
  commit("Cy", { "open/split.md": "Split\n", "open/part.md": restricted("Secret paragraph"), "open/reused.md": "New" });
  commit("Di", { "open/skills/pdf/forms.md": "Forms", "open/_partials/footer.md": "Regards" });
  git("repo", ["switch", "-c", "branch"]);
  commit("Eve", { "open/review.md": "Review\nSecret on a branch\nBe fair\n" });
  commit("Eve", { "open/review.md": "Review\nBe clear\nBe fair\n" });
  commit("Fay", { "open/other.md": "Other", "open/skills/pdf/secret.md": restricted("Hush") });
  git("repo", ["switch", "main"]);
  day++;
  git("repo", ["merge", "--no-ff", "-m", "Secret merge", "branch"], "Merger");
  git("repo", ["switch", "-c", "next"]);
  commit("Gus", { "open/review.md": "Review\nBe bold\nBe fair\n", "open/fixed.md": "Overridden" });
  git("repo", ["switch", "main"]);
  commit("Hal", { "open/fixed.md": "Fixed" });
  git("repo", ["remote", "add", "origin", "https://user:secret@git.example.com/acme/prompts.git"]);
  space.write("repo/open/edited.md", "Kept\r\n");

  const betaKey = (await space.run(["keys", "add", "beta", "--keys", "keys.json", "--roles", "beta"])).stdout.trim();
  const target = `git+${pathToFileURL(join(space.cwd, "repo"))}`;
  const [folder, remote] = await Promise.all([
    serveCatalogue(space, ["repo", "--data", "one"]),
    serveCatalogue(space, [target, "--data", "two", "--keys", "keys.json"], SECRET),
  ]);
  Object.assign(visitors, {
    url: folder.url,
    anybody: visitorAt(folder.url),
    beta: await withKey(remote.url, betaKey),
  });
});

/** Each change as its author, and then the lines that it brought. */
async function historyOf(visitor, name: string) {
  const history = await visitor.json("history", { name, limit: "20" });
  expect(JSON.stringify(history)).not.toMatch(/secret/i);
  return history.revisions.map(({ author, files }) => [
    author,
    ...files.flatMap(({ lines }) => lines.map(({ text }) => text)),
  ]);
}

describe("history", () => {
  test.for([
    [
      "was merged",
      "review",
      [
        ["Eve", "Be clear"],
        ["Bob", "Be fair"],
        ["Ada", "Review"],
      ],
    ],
    ["lost a paragraph to a restricted file", "split", [["Cy"], ["Ada", "Split"]]],
    ["has the path of a deleted one", "reused", [["Cy", "New"]]],
    ["has an edit that is not committed", "edited", [["Ada", "Kept"]]],
    [
      "is in a repository of its own",
      "vendor.lint",
      [
        ["Val", "More"],
        ["Vic", "Lint"],
      ],
    ],
  ] as const)("of a file that %s has its authors, and only today's text", async ([, name, expected]) => {
    expect(await historyOf(visitors.anybody, name)).toEqual(expected);
  });

  test("has the day that a change landed, and a link to the git host", async () => {
    const { revisions, hasMore } = await visitors.anybody.json("history", { name: "review", limit: "1" });
    const [{ commit, date, url, files }] = revisions;
    expect([revisions.length, hasMore, date.slice(0, 10)]).toEqual([1, true, "2024-01-20"]);
    expect(url).toBe(`https://git.example.com/acme/prompts/commit/${commit}`);
    expect(files).toEqual([{ path: "open/review.md", lines: [{ number: 2, text: "Be clear" }] }]);
  });

  test("has the changes to a partial", async () => {
    const { revisions } = await visitors.anybody.json("history", { name: "signed", limit: "1" });
    expect(revisions).toMatchObject([
      { author: "Di", files: [{ path: "open/_partials/footer.md", lines: [{ text: "Regards" }] }] },
    ]);
    expect(await historyOf(visitors.anybody, "signed")).toHaveLength(2);
  });

  test("of a skill has the changes to those of its files that the visitor may see", async () => {
    expect(await historyOf(visitors.anybody, "pdf")).toEqual([
      ["Di", "Forms"],
      expect.arrayContaining(["Ada", "name: pdf"]),
    ]);
  });

  test("in a channel is the branch's for a file that comes from there, and otherwise stable's", async () => {
    expect((await historyOf(visitors.beta, "review")).slice(0, 2)).toEqual([["Gus", "Be bold"], ["Eve"]]);
    expect(await historyOf(visitors.beta, "fixed")).toEqual([["Hal", "Fixed"], ["Ada"]]);
  });
});

test("abandoned histories stop their git, and leave the other visitors their share", async () => {
  const own = workspace({ "lib/slow.md": "Slow", "lib/quick.md": "Quick" });
  repositoryWith({}, join(own.cwd, "lib"));
  const realGit = execFileSync("sh", ["-c", "command -v git"]).toString().trim();
  own.write(
    "bin/git",
    `#!/bin/sh\ncase "$*" in *" log "*slow.md) echo $$ >> ${own.cwd}/stuck; exec sleep 60;; esac\nexec ${realGit} "$@"\n`,
  );
  chmodSync(join(own.cwd, "bin/git"), 0o755);
  const env = { ...SECRET, PATH: join(own.cwd, "bin") + delimiter + process.env.PATH };
  const keys = [await addKey(join(own.cwd, "keys.json"), "ada"), await addKey(join(own.cwd, "keys.json"), "bob")];
  const { url } = await serveCatalogue(own, ["lib", "--public", "--keys", "keys.json"], env);
  const [ada, bob] = await Promise.all(keys.map((key) => withKey(url, key)));

  const leaving = new AbortController();
  const statuses = [];
  for (let count = 0; count < 32; count++) {
    const asked = fetch(`${url}catalogue/history?name=slow`, {
      headers: { cookie: ada.cookie },
      signal: leaving.signal,
    });
    asked.then(({ status }) => statuses.push(status)).catch(() => {});
  }
  await soon(() => statuses).toEqual(Array(16).fill(429));
  expect((await bob.get("history", { name: "quick" })).status).toBe(200);

  const stuck = () => readFileSync(join(own.cwd, "stuck"), "utf8").trim().split("\n");
  await soon(stuck).toHaveLength(1);
  leaving.abort();
  await soon(async () => (await ada.get("history", { name: "quick" })).status).toBe(200);
  expect(() => process.kill(Number(stuck()[0]), 0)).toThrow("ESRCH");
});

for (const browser of ["chromium", "firefox"] as const) {
  inBrowser(
    `history in ${browser}`,
    () => {
      test("shows the lines that each change brought", async () => {
        const { page } = await openPage(`${visitors.url}?prompt=review&tab=history`, { browser });
        const lines = page.locator(".brought ins");
        await expectTexts(lines).toEqual(["Be clear\n"]);
        expect(await page.getByRole("link", { name: "git.example.com" }).getAttribute("href")).toContain("/commit/");
        await page.getByText("Bob").click();
        await expectTexts(lines).toEqual(["Be clear\n", "Be fair\n"]);
      });
    },
    browser,
  );
}
