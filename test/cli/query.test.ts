import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { project, workspace } from "./run.js";
import { library, moduleWith } from "./samples.js";

describe("list", () => {
  test("prints a table, and counts what the caller may not see", async () => {
    const { code, stdout, stderr } = await workspace(library).run(["list", "prompts"]);
    expect(code).toBe(0);
    expect(stdout.split("\n")).toEqual([
      "NAME     ARGUMENTS     DESCRIPTION",
      "explain  [input]       Explain something",
      "review   diff [focus]  Review a change",
      "",
    ]);
    expect(stderr).toContain("1 restricted prompt not shown");
  });

  test("--json prints the result that the caller gets", async () => {
    const { stdout } = await workspace(library).run(["list", "prompts", "--json", "--roles", "dev, sre"]);
    expect(JSON.parse(stdout).prompts.map(({ name }) => name)).toEqual(["explain", "incident", "review"]);
  });

  test("warns of a role that the manifest does not list", async () => {
    const files = { ...library, "prompts/cuecard.yaml": "roles: [sre, security]" };
    const { stderr } = await workspace(files).run(["list", "prompts", "--roles", "secuirty"]);
    expect(stderr).toContain("'secuirty' is not among the manifest's roles. Did you mean 'security'?");
  });

  test("reads every page", async () => {
    const body = 'for (const name of "abcde") server.prompt({ name }, () => name);\nexport default server;';
    const { stdout } = await project({ "s.js": moduleWith(body, "pageSize: 2") }).run(["list", "s.js", "--json"]);
    expect(JSON.parse(stdout).prompts.map(({ name }) => name)).toEqual([..."abcde"]);
    expect(stdout).not.toContain("nextCursor");
  });

  test("sums up warnings about the files in one line", async () => {
    const { stderr } = await workspace({ "a/same.md": "A", "b/same.md": "B" }).run(["list", "."]);
    expect(stderr).toMatch(/^\d warnings? .*cuecard check.*\n$/);
  });

  test("says when there is nothing", async () => {
    const { code, stdout, stderr } = await workspace().run(["list", "."]);
    expect({ code, stdout }).toEqual({ code: 0, stdout: "" });
    expect(stderr).toContain("no prompts");
  });
});

describe("get", () => {
  test("pipes the exact text", async () => {
    const input = "a=b \u001b[31mé漢🙂\r\n";
    const result = await workspace(library).run(["get", "prompts", "explain", `input=${input}`]);
    expect(result).toEqual({ code: 0, stdout: `Explain ${input}`, stderr: "" });
  });

  test("any text reaches the handler as it was typed", async () => {
    const body = `const args = Array.from({ length: 40 }, (_, n) => ({ name: "a" + n, required: true }));
export default server.prompt({ name: "echo", args }, (values) => JSON.stringify(Object.values(values)));`;
    const { run } = project({ "s.js": moduleWith(body) });
    const text = fc.string({
      unit: fc.oneof(fc.constantFrom(..."@=- \n"), fc.string({ unit: "grapheme", maxLength: 1 })),
    });
    const roundTrip = fc.asyncProperty(fc.array(text, { minLength: 40, maxLength: 40 }), async (values) => {
      const words = values.map((value, n) => `a${n}=${value.replace(/^@/, "@@")}`);
      expect(JSON.parse((await run(["get", "s.js", "echo", ...words])).stdout)).toEqual(values);
    });
    await fc.assert(roundTrip, { seed: 1, numRuns: 4 });
  });

  test("reads values from a file and from stdin", async () => {
    const { run } = workspace({ ...library, "change.patch": "\ufeff-old\n+new\n" });
    const { stdout } = await run(["get", "prompts", "review", "diff=@change.patch", "focus=@-"], { input: "style\n" });
    expect(stdout).toBe("Look for style in -old\n+new\n");
    expect((await run(["get", "prompts", "explain", "input=@@ada"])).stdout).toBe("Explain @ada");
  });

  test("writes megabytes whole before it exits", async () => {
    const input = "é".repeat(2_000_000);
    const { stdout } = await workspace(library).runApart(["get", "prompts", "explain", "input=@-"], { input });
    expect(stdout === `Explain ${input}`).toBe(true);
  });

  test("is quiet when the reader goes away", async () => {
    const { child, ended } = workspace(library).start(["get", "prompts", "explain", "input=@-"]);
    child.stdout.destroy();
    child.stdin.end("x".repeat(1_000_000));
    expect(await ended).toMatchObject({ code: 0, stderr: "" });
  });

  test("labels a conversation, and describes what is not text", async () => {
    const body = `const { user, assistant, image, resourceLink } = cuecard;
server.prompt({ name: "chat" }, () => [user("Hi", image(new Uint8Array(5), "image/png")), assistant("Hello")]);
export default server;`;
    const { run } = project({ "s.js": moduleWith(body) });
    expect((await run(["get", "s.js", "chat"])).stdout).toBe(
      "[user]\nHi\n\n[user]\n(image: image/png, 5 bytes)\n\n[assistant]\nHello\n",
    );
    const { messages } = JSON.parse((await run(["get", "s.js", "chat", "--json"])).stdout);
    expect(messages[1].content).toEqual({ type: "image", mimeType: "image/png", data: "AAAAAAA=" });
  });

  test.each([
    ["reveiw", /Did you mean .?review/],
    ["review", /diff/],
    ["review diff=x focus=speed", /bugs.*security.*style/],
    ["review diff=x focos=style", /no argument 'focos'\. Did you mean 'focus'\?/],
    ["review diff=x __proto__=1", /It takes diff, focus/],
    ["explain input=@ada", /no such file.*input=@@ada/],
    ["explain input=@prompts", /it is a folder/],
    ["explain input=@utf16.txt", /not UTF-8/],
  ])("`get prompts %s` fails with one line", async (line, message) => {
    const { run } = workspace({ ...library, "utf16.txt": Buffer.from("\ufeffhi", "utf16le") });
    const { code, stdout, stderr } = await run(["get", "prompts", ...line.split(" ")]);
    expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
    expect(stderr).toMatch(/^error: .*\n$/);
    expect(stderr).toMatch(message);
  });

  test("treats a restricted prompt as unknown, until the caller has the role", async () => {
    const { run } = workspace(library);
    const hidden = await run(["get", "prompts", "incident", "x=1", "--roles", "dev"]);
    const unknown = await run(["get", "prompts", "nonesuch", "x=1", "--roles", "dev"]);
    expect(hidden).toMatchObject({ code: 1, stdout: "" });
    expect(hidden.stderr).toContain(unknown.stderr.replace("nonesuch", "incident"));
    expect((await run(["get", "prompts", "incident", "--roles", "sre"])).stdout).toBe("Page the team");
  });

  test("gives handlers the caller", async () => {
    const body = `server.prompt({ name: "me", permissions: ["read"] }, (_, { auth }) => auth.user.userId);
export default server;`;
    const { run } = project({ "s.js": moduleWith(body) });
    expect((await run(["get", "s.js", "me", "--user", "ada", "--permissions", "read"])).stdout).toBe("ada");
  });
});

describe("complete", () => {
  test("prints one value a line", async () => {
    const { run } = workspace(library);
    expect((await run(["complete", "prompts", "review", "focus"])).stdout).toBe("bugs\nsecurity\nstyle\n");
    expect((await run(["complete", "prompts", "review", "focus", "s"])).stdout).toBe("security\nstyle\n");
    expect(await run(["complete", "prompts", "review", "diff"])).toEqual({ code: 0, stdout: "", stderr: "" });
    expect((await run(["complete", "prompts", "review", "focs"])).stderr).toContain("Did you mean 'focus'?");
  });

  test("passes other arguments on, and says when there are more values", async () => {
    const body = `const hosts = (_, context) => Array.from({ length: 150 }, (_, n) => context.arguments.region + n);
const schema = z.object({ region: z.string(), host: cuecard.completable(z.string(), hosts) });
export default server.prompt({ name: "ssh", schema }, () => "");`;
    const { run } = project({ "s.js": moduleWith(body) });
    const args = ["complete", "s.js", "ssh", "host", "--with", "region=eu"];
    const { stdout, stderr } = await run(args);
    expect(stdout).toMatch(/^eu0\neu1\n/);
    expect(stderr).toContain("first 100 of 150");
    expect(JSON.parse((await run([...args, "--json"])).stdout).completion).toMatchObject({ total: 150, hasMore: true });
  });
});
