import fc from "fast-check";
import { expect, test } from "vitest";
import { fewOrAll } from "../support/seeds.js";
import { type Files, md, serve } from "./support.js";

const SEED = 5;
const CASES = fewOrAll(75, 300);

const textOf = (pieces: string[]) =>
  fc
    .array(
      fc.oneof(
        { weight: 4, arbitrary: fc.constantFrom(...pieces) },
        { weight: 1, arbitrary: fc.string({ unit: "grapheme", maxLength: 3 }) },
      ),
      { maxLength: 25, size: "max" },
    )
    .map((parts) => parts.join(""));
const sample = <Value>(arbitrary: fc.Arbitrary<Value>) => fc.sample(arbitrary, { seed: SEED, numRuns: CASES });

const INERT = [
  "\n",
  " ",
  "```",
  "~~~",
  "`",
  "'",
  '"',
  "{",
  "}",
  "{%",
  "%}",
  "---",
  "# ",
  "$&",
  "$150",
  "@.env",
  "word",
];
const ACTIVE = [
  "$",
  "\\",
  "!",
  "$1",
  "$2",
  "$0",
  "$a",
  "$ARGUMENTS",
  "[0]",
  "!`",
  "\n```!\n",
  "!{",
  "{{",
  "}}",
  "{{args}}",
  "{{input}}",
  "{{a}}",
  "${input:",
  ":",
  "|",
  "a",
];
const LIQUID = [
  ...[
    "{{ a }}",
    "{{ a | code_block }}",
    "{{ a | split: ' ' | first }}",
    "{{ a.b[0] }}",
    "{{ a | times: 2 }}",
    "text",
    "\n",
    "{{",
    "{%",
  ],
  ...[
    "{% if a %}x{% endif %}",
    "{% for i in a %}{{ i }}{% endfor %}",
    '{% role "assistant" %}',
    '{% render "p" %}',
    '{% attach "_partials/p.md" %}',
    "{% break %}",
  ],
];
const HEADER = [
  "\n",
  "\n",
  ": ",
  " ",
  "  ",
  "- ",
  "[",
  "]",
  "{",
  "}",
  '"',
  "'",
  "&a ",
  "*a",
  "#",
  "|",
  ",",
  "=",
  "1",
  "x",
].concat(
  ["description", "name", "title", "icons", "arguments", "argument-hint", "metadata", "first-argument"].map(
    (key) => `\n${key}: `,
  ),
);

const DIALECTS = {
  command: { path: "N.md", wrap: (body: string) => md("title: T", body), placeholder: "$ARGUMENTS" },
  skill: { path: "N/SKILL.md", wrap: (body: string) => md("argument-hint: [a]", body), placeholder: "$ARGUMENTS" },
  vscode: { path: "N.prompt.md", wrap: (body: string) => md("title: T", body), placeholder: "${input:input}" },
  gemini: { path: "N.toml", wrap: (body: string) => `prompt = ${JSON.stringify(body)}`, placeholder: "{{args}}" },
  fabric: { path: "N/system.md", wrap: (body: string) => body, placeholder: "{{input}}" },
  cuecard: {
    path: "N.md",
    wrap: (body: string) => md("arguments: { input: }", `{% raw %}${body}{% endraw %}`),
    placeholder: "{% endraw %}{{ input }}{% raw %}",
  },
};

const filesOf = (path: string, contents: string[]): Files =>
  Object.fromEntries(contents.map((content, index) => [path.replace("N", `p${index}`), content]));

test.each(Object.entries(DIALECTS))(
  "%s: text and value both arrive unchanged",
  async (_, { path, wrap, placeholder }) => {
    const inert = textOf(INERT).filter((text) => !/[\\!]|\$(?!&|150)|\{\{\w/.test(text));
    const cases = sample(fc.tuple(inert, inert, textOf([...INERT, ...ACTIVE, ...LIQUID])));
    const { text } = await serve(
      filesOf(
        path,
        cases.map(([before, after]) => wrap(`A${before} ${placeholder} ${after}Z`)),
      ),
    );
    for (const [index, [before, after, value]] of cases.entries()) {
      expect(await text(`p${index}`, { input: `<${value}>` })).toBe(`A${before} <${value}> ${after}Z`);
    }
  },
);

/** Every file is served, reported or passed over, and whatever is served renders. */
async function expectAccountedFor(files: Files) {
  const { report, list, messages, logs } = await serve({ ...files, "_partials/p.md": "{{ a }}" });
  const errors = report.problems.filter(({ severity }) => severity === "error");
  const accounted = new Set([...report.prompts, ...errors, ...report.skipped].map(({ file }) => file));
  expect(Object.keys(files).filter((file) => !accounted.has(file))).toEqual([]);
  expect(
    errors.filter(
      ({ line, message }) => !(line >= 1) || /Cannot read prop|is not a function|not iterable/.test(message),
    ),
  ).toEqual([]);
  const loggedAtLoad = logs();
  const prompts = await list();
  expect(prompts.length).toBeGreaterThan(10);
  for (const { name, arguments: args = [] } of prompts) {
    await messages(name, Object.fromEntries(args.map((arg) => [arg.name, `"a b" it's \\`])));
  }
  expect(logs()).toEqual(loggedAtLoad);
}

test.each(Object.entries(DIALECTS).slice(0, -1))("%s: any body loads and renders", async (_, { path, wrap }) => {
  await expectAccountedFor(filesOf(path, sample(textOf([...INERT, ...ACTIVE])).map(wrap)));
});

test("cuecard: any template renders, or is an error at load", async () => {
  await expectAccountedFor(
    filesOf(
      "N.md",
      sample(textOf(LIQUID)).map((body) => md("arguments: { a: }", body)),
    ),
  );
});

test.each(["N.md", "N/SKILL.md"])("%s: any header is read, or is an error at load", async (path) => {
  await expectAccountedFor(
    filesOf(
      path,
      sample(textOf(HEADER)).map((header) => md(header, "Body $1")),
    ),
  );
});

test("whatever stands around a rule in a header, the file is never open", async () => {
  const line = fc.tuple(
    fc.constantFrom("description: ", "name: ", "argument-hint: ", "tags: ", ""),
    textOf(HEADER.filter((piece) => !piece.includes("\n"))),
  );
  const headers = sample(fc.tuple(line, line)).map(
    ([above, below]) => `${above.join("")}\nroles: [admin]\n${below.join("")}`,
  );
  const { names, as } = await serve(
    filesOf(
      "N.md",
      headers.map((header) => md(header, "Body")),
    ),
  );
  expect(await names()).toEqual([]);
  expect((await as({ roles: ["admin"] }).names()).length).toBeGreaterThan(10);
});
