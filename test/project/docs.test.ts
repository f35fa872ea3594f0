import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { serve } from "../files/support.js";
import { ROOT, typeCheck, writeModules } from "../support/typescript.js";

const PAGES = [
  "README.md",
  "CHANGELOG.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`),
]
  .filter((path) => path.endsWith(".md"))
  .map((path) => ({ path, text: readFileSync(join(ROOT, path), "utf8") }));

test("the code in the docs compiles", async () => {
  const blocks = PAGES.flatMap(({ path, text }) =>
    [...text.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code], index) => [
      `${path.replace("/", "-")}-${index + 1}.ts`,
      `${code}export {};`,
    ]),
  );
  expect(blocks.length).toBeGreaterThan(10);
  expect(await typeCheck(await writeModules(Object.fromEntries(blocks)))).toBe("");
}, 120_000);

test("the prompt file in the docs renders", async () => {
  const [, file] = /^```liquid\n(.*?)^```/ms.exec(PAGES.find(({ path }) => path === "docs/dialects.md").text);
  const { as } = await serve({ "review.md": file, "_partials/house-style.md": "Be brief." });
  expect(await as({ roles: ["engineer"] }).text("review", { diff: "+1" })).toContain("for bugs, in at most 5 points");
});

const withoutCode = (text: string) => text.replace(/^ *```.*?^ *```/gms, "");

/** As GitHub makes them: "Who can see `this`?" gives "who-can-see-this". */
function anchorsIn(path: string) {
  const text = withoutCode(readFileSync(join(ROOT, path), "utf8"));
  return [...text.matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function leadsSomewhere(page: string, link: string) {
  const [file, anchor] = link.split("#");
  const target = file ? join(dirname(page), file) : page;
  if (!existsSync(join(ROOT, target))) return false;
  return anchor === undefined || anchorsIn(target).includes(anchor);
}

test("each link leads to a file, and to its heading if it names one", () => {
  const links = PAGES.flatMap(({ path, text }) =>
    [...withoutCode(text).matchAll(/\]\((?!\w+:)([^)]+)\)/g)].map(([, link]) => ({ page: path, link })),
  );
  expect(links.length).toBeGreaterThan(100);
  expect(links.filter(({ page, link }) => !leadsSomewhere(page, link))).toEqual([]);
});
