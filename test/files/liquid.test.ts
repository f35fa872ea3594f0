import { describe, expect, test } from "vitest";
import { lines, md, serve, serveOne } from "./support.js";

const text = (role: string, value: string) => ({ role, content: { type: "text", text: value } });

const REVIEW = md(
  `description: Review a change
arguments:
  diff: { description: The patch, required: true }
  focus: { enum: [bugs, security, style], default: bugs }
  limit: { type: integer, default: 5 }
  language: { complete: [go, rust, typescript] }`,
  `Review this for {{ focus }}, in at most {{ limit }} points.
{{ diff | code_block: "diff" }}
{% if language %}It is written in {{ language }}.{% endif %}
{% render "house-style" %}
{% role "assistant" %}
Here is what I would change first:`,
);

describe("arguments mean what `args` means in code", () => {
  const review = () => serveOne("review.md", REVIEW, { "_partials/house-style.md": "Be brief.\n" });

  test("they are listed, given defaults and rendered", async () => {
    const { listing, messages } = await review();
    expect(listing.arguments.map(({ name, required }) => [name, Boolean(required)])).toEqual([
      ["diff", true],
      ["focus", false],
      ["limit", false],
      ["language", false],
    ]);
    expect(await messages("review", { diff: "+```", language: "go", limit: "" })).toEqual([
      text("user", "Review this for bugs, in at most 5 points.\n````diff\n+```\n````\nIt is written in go.\nBe brief."),
      text("assistant", "Here is what I would change first:"),
    ]);
  });

  test("they are checked and completed", async () => {
    const { client, render } = await review();
    await expect(render()).rejects.toMatchObject({ code: -32602, message: expect.stringContaining("diff") });
    await expect(render({ diff: "x", limit: "many" })).rejects.toMatchObject({ code: -32602 });
    expect((await client.complete("review", "focus", "s")).completion.values).toEqual(["security", "style"]);
    expect((await client.complete("review", "language", "r")).completion.values).toEqual(["rust"]);
  });

  test("they are decoded by their type, or their default's", async () => {
    const header =
      "arguments:\n  deep: { default: false }\n  tags: { type: array }\n  meta: { type: object }\n  v: { type: string, default: 3 }";
    const { render } = await serveOne("a.md", md(header, "{% if deep %}deep {% endif %}{{ tags }} {{ meta }} {{ v }}"));
    expect(await render({ deep: "no", tags: "a,b", meta: '{"k":1}' })).toBe('a, b {"k":1} 3');
    expect(await render({ deep: "yes", tags: "a", meta: "{}", v: "03" })).toBe("deep a {} 03");
  });

  test("an absent one is empty, whatever its name", async () => {
    const { render } = await serveOne(
      "a.md",
      md("arguments: { size:, first:, constructor: }", "[{{ size }}{{ first }}{{ constructor }}]"),
    );
    expect(await render()).toBe("[]");
  });
});

test("a value is never read as a template, or trimmed", async () => {
  const { render } = await serveOne("a.md", md("arguments: { a: {}, b: {} }", "{{ a }}/{{ b }}"));
  expect(await render({ a: "{{ b }} $&", b: "2" })).toBe("{{ b }} $&/2");
  expect(await render({ a: "\n <b>", b: " \n" })).toBe("\n <b>/ \n");
});

test("Liquid's own tags and filters work", async () => {
  const body = `{% assign loud = a | upcase %}{% capture both %}{{ loud }}{{ a | raw }}{% endcapture %}{{ both | size }}
{% for n in (1..2) %}{% echo n %}{% cycle "x", "y" %}{% endfor %} {% raw %}{{ kept }}{% endraw %}`;
  expect(await (await serveOne("a.md", md("arguments: { a: }", body))).render({ a: "ab" })).toBe("4\n1x2y {{ kept }}");
});

test("partials come from the nearest _partials, see the arguments, and can start messages", async () => {
  const { messages } = await serve({
    "team/a.md": md(
      "arguments: { who:, items: { type: array } }",
      '{% render "hello" %} {% render "ask/turn" for items as item, mark: "?" %}',
    ),
    "team/_partials/hello.liquid": "Hello {{ who }}",
    "_partials/hello.md": "Too far",
    "_partials/ask/turn.md": '{% role "assistant" %}{{ forloop.index }} {{ item }}{{ mark }}',
  });
  expect(await messages("a", { who: "you", items: "x,y" })).toEqual([
    text("user", "Hello you"),
    text("assistant", "1 x?"),
    text("assistant", "2 y?"),
  ]);
});

test("attach embeds a resource, an image or audio, as a message of the current role", async () => {
  const bytes = Buffer.from([0x89, 0xff, 0]);
  const data = bytes.toString("base64");
  const body =
    'Read {% attach "the guide.md" %}{% attach "media/a.png" %}{% role "assistant" %}{% attach "../a.wav" %}{% attach "a.pdf" %} Done';
  const { messages, names } = await serve({
    "team/a.md": md("arguments: {}", body),
    "team/the guide.md": "{{ as it is }}\n",
    "media/a.png": bytes,
    "a.wav": bytes,
    "a.pdf": bytes,
  });
  expect(await names()).toEqual(["a"]);
  const guide = { uri: "attachment:///team/the%20guide.md", mimeType: "text/markdown", text: "{{ as it is }}\n" };
  expect(await messages("a")).toEqual([
    text("user", "Read"),
    { role: "user", content: { type: "resource", resource: guide } },
    { role: "user", content: { type: "image", mimeType: "image/png", data } },
    { role: "assistant", content: { type: "audio", mimeType: "audio/wav", data } },
    {
      role: "assistant",
      content: { type: "resource", resource: { uri: "attachment:///a.pdf", mimeType: "application/pdf", blob: data } },
    },
    text("assistant", " Done"),
  ]);
});

describe("a fault is an error at load, with its line", () => {
  const partials = {
    "_partials/bad.md": "\nOne\n{{ nope }}",
    "_partials/loop.md": '{% render "loop" %}',
    "_partials/open.md": "\n{% if topic %}",
  };

  test.each([
    ["{{ topik }}", "a.md:6 error: the variable 'topik' is not declared; did you mean 'topic'?"],
    ["{% if false %}{{ topic | append: other }}{% endif %}", "a.md:6 error: the variable 'other' is not declared"],
    ['{% render "bad" %}', "_partials/bad.md:3 error: the variable 'nope' is not declared"],
    ['{% render "open" %}', "_partials/open.md:2 error: tag {% if topic %} not closed (rendered by a.md)"],
    ['{% render "gone" %}', "a.md:6 error: there is no partial 'gone'"],
    ['{% render "loop" %}', "_partials/loop.md:1 error: the partial 'loop' renders itself"],
    ['{% attach "gone.md" %}', "a.md:6 error: cannot attach 'gone.md': there is no such file"],
    ['{% role "system" %}', 'a.md:6 error: MCP has no role "system"'],
    ['{% capture x %}{% role "user" %}{% endcapture %}', "a.md:6 error: role cannot stand inside capture"],
    ["{{ topic | shout }}", "a.md:6 error: undefined filter: shout"],
    ["{{ topic", "a.md:6 error: output"],
    [
      "{% if topic %}".repeat(70) + "{% endif %}".repeat(70),
      "a.md:6 error: tags and partials may nest at most 64 deep",
    ],
    ["{{ topic }}".repeat(2001), "a.md:5 error: a template may have at most"],
  ])("in the body, case %#", async (body, expected) => {
    const { names, report } = await serve({ "a.md": md("arguments:\n  topic:", `First\n${body}`), ...partials });
    expect(await names()).toEqual([]);
    expect(lines(report)).toEqual([expect.stringContaining(expected)]);
  });

  test.each([
    ["b: { requird: true }", "has no setting 'requird'; did you mean 'required'?"],
    ["b: { description: One, two three }", "put quotes around text that holds a comma"],
    ["b: { type: float }", "must be one of: string, number"],
    ["b: { type: integer, default: many }", "the default of 'b' must be an integer"],
    ["b: { enum: [x, y], default: z }", "the default of 'b' must be one of: x, y"],
    ["b: { enum: x }", "needs a list of values under 'enum'"],
    ["b: { required: maybe }", "needs true or false"],
    ["empty: {}", "needs a name that Liquid can use"],
  ])("in %s", async (declaration, expected) => {
    const { report } = await serve({ "a.md": md(`arguments:\n  a: {}\n  ${declaration}`, "x") });
    expect(report.problems).toMatchObject([{ line: 4, severity: "error", message: expect.stringContaining(expected) }]);
  });
});

describe("rendering has limits", () => {
  test.each([
    ["size", "{% for i in (1..n) %}x{% endfor %}", "1000000000"],
    [
      "size",
      "{% capture s %}x{% endcapture %}{% for i in (1..n) %}{% capture s %}{{ s }}{{ s | raw }}{% endcapture %}{% endfor %}",
      "40",
    ],
    ["size", `{% for i in (1..n) %}${"x".repeat(100_000)}{% endfor %}`, "1000"],
    [
      "time",
      "{% assign r = (1..n) %}{% for a in r %}{% for b in r %}{% for c in r %}{% endfor %}{% endfor %}{% endfor %}",
      "5000",
    ],
  ])("on %s, case %#", async (limit, body, n) => {
    const { render } = await serveOne("a.md", md("arguments: { n: { type: integer } }", `Start ${body}`));
    await expect(render({ n })).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining(`limit on ${limit}`),
    });
    expect(await render({ n: "1" })).toMatch(/^Start/);
  });

  test("which a large argument does not reach", async () => {
    const { render } = await serveOne("a.md", md("arguments: { a: }", "{{ a | upcase | code_block }}"));
    expect(await render({ a: "x".repeat(4 * 2 ** 20) })).toHaveLength(4 * 2 ** 20 + 8);
  });
});

test("a loop can go on where the last one stopped", async () => {
  const body = "{% for i in a limit: 2 %}{{ i }}{% endfor %}|{% for i in a offset: continue %}{{ i }}{% endfor %}";
  expect(await (await serveOne("a.md", md("arguments: { a: { type: array } }", body))).render({ a: "x,y,z" })).toBe(
    "xy|z",
  );
});

test.each(["{% for i in (1..n) %}{% endfor %}", "{% assign r = (1..n) %}", "{{ a | concat: (1..n) | size }}"])(
  "a large argument makes no room for a large range: %s",
  async (tag) => {
    const { render } = await serveOne("a.md", md("arguments: { a:, n: { type: integer } }", `{{ a | size }}${tag}`));
    await expect(render({ a: "x".repeat(4e6), n: "60000000" })).rejects.toThrow("limit on size");
  },
);

test("a range of fixed numbers leaves a large argument its room", async () => {
  const { render } = await serveOne(
    "a.md",
    md("arguments: { a: }", "{% for i in (1..2) %}{{ a | upcase }}{% endfor %}"),
  );
  expect((await render({ a: "x".repeat(3e6) })).length).toBe(6e6);
});

test("each prompt has its own partial of a name, and one may be empty", async () => {
  const prompt = md("arguments: {}", 'A{% render "p" %}');
  const { text } = await serve({ "a.md": prompt, "_partials/p.md": "", "x/b.md": prompt, "x/_partials/p.md": "B" });
  expect([await text("a"), await text("b")]).toEqual(["A", "AB"]);
});
