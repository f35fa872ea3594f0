import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { redis } from "cuecard/redis";
import { describe, expect, test } from "vitest";
import { cableTo, inspector, needs, ownRedis } from "../cluster/support.js";
import { eventually } from "../support/eventually.js";
import { emptyFolder, filesIn, tracked, travelTo } from "./support.js";

/** One run of a server, in which each of the people gets the prompt. */
async function run(options, people, name = "review") {
  const { server, as } = await tracked(options);
  for (const person of people) await as(person).getPrompt(name);
  await server.close();
}

describe("in a folder", () => {
  test("servers add up, at once or in turn, in few files that hold no argument and no user id", async () => {
    const data = emptyFolder();
    for (const _ of [1, 2, 3]) await Promise.all([run({ data }, ["ada", "bob"]), run({ data }, ["ada", "cy"])]);
    const { as, row } = await tracked({ data });
    await as("ada@example.com").getPrompt("review", { input: "a secret" });
    expect(await row("review")).toMatchObject({ count: 13, users: 4 });
    expect(filesIn(data).length).toBeLessThanOrEqual(2);
    expect(
      filesIn(data)
        .map((file) => readFileSync(file, "utf8"))
        .join(),
    ).not.toMatch(/secret|ada/);
  });

  test("the figures are by day, and go after 90 days", async () => {
    const data = emptyFolder();
    travelTo("2030-01-01T23:00Z");
    await run({ data }, ["ada", "bob"]);
    travelTo("2030-03-31T12:00Z");
    const { server, as, row } = await tracked({ data });
    expect(await row("review", 30)).toMatchObject({ count: 0, lastUsed: expect.stringContaining("2030-01-01T23") });
    await as("ada").getPrompt("review");
    expect(await row("review")).toMatchObject({ users: 2, byDay: { "2030-01-01": 2, "2030-03-31": 1 } });
    travelTo("2030-04-01T00:01Z");
    await as("ada").getPrompt("review");
    expect((await row("review")).byDay).toEqual({ "2030-03-31": 1, "2030-04-01": 1 });
    await server.close();
    await run({ data }, ["ada"]);
    await eventually(() => expect(filesIn(data).join()).not.toContain("2030-01-01"));
  });

  test("a clock that is far ahead deletes nothing, until a week of figures bears it out", async () => {
    const data = emptyFolder();
    const runOn = async (...days) => {
      for (const day of days) {
        travelTo(`${day}T12:00Z`);
        await run({ data }, ["ada"]);
      }
    };
    await runOn("2030-01-01", "2031-02-05", "2031-02-06", "2030-01-02");
    const { row, server } = await tracked({ data });
    expect((await row("review")).byDay).toEqual({ "2030-01-01": 1, "2030-01-02": 1 });
    await server.close();
    await runOn(...[1, 2, 3, 4, 5, 6].map((day) => `2031-03-0${day}`));
    await eventually(() => expect(filesIn(data).join()).not.toContain("2030-01"));
  });

  test("a prompt keeps its figures when it moves or is renamed with an alias, and a removed one is marked", async () => {
    const data = emptyFolder();
    const files = { "lib/a/moved.md": "A", "lib/old.md": "B", "lib/gone.md": "C" };
    for (const name of ["moved", "old", "gone"]) await run({ data, files }, ["ada"], name);
    const after = { "lib/b/moved.md": "A", "lib/new.md": "B", "lib/cuecard.yaml": "aliases: { old: new }" };
    const { rows } = await (await tracked({ data, files: after })).usage.report();
    expect(rows.map(({ name, count, isServed }) => [name, count, isServed])).toEqual([
      ["gone", 1, false],
      ["moved", 1, true],
      ["new", 1, true],
    ]);
  });

  test("a large library's figures are split, and go on in the same files", async () => {
    const data = emptyFolder();
    for (const _ of [1, 2]) {
      const { server, as } = await tracked({ data });
      const names = Array.from({ length: 600 }, (_, index) => `p${index}`);
      for (const name of names) server.prompt({ name }, () => "Text");
      await Promise.all(names.map((name) => as("ada").getPrompt(name)));
      await server.close();
    }
    expect(await (await tracked({ data })).usage.report()).toMatchObject({ count: 1200, users: 1 });
    expect(filesIn(data).length).toBeLessThanOrEqual(5);
  });

  test("format 1 opens", async () => {
    const data = emptyFolder();
    travelTo("2030-01-02");
    mkdirSync(join(data, "usage/2030-01-01"), { recursive: true });
    writeFileSync(
      join(data, "usage/2030-01-01/part.json"),
      `{"version":1,"tallies":[{"name":"review","fullName":"review","kind":"prompt","count":3,"lastUsed":1893499200000,
      "byHost":{"claude":3},"byVersion":{"sha256:ab":3},"people":{"pseudonyms":"AAAAAgAAAAQ=","oneIn":2}}]}`,
    );
    expect(await (await tracked({ data })).row("review")).toMatchObject({
      count: 3,
      users: 4,
      lastUsed: "2030-01-01T12:00:00.000Z",
      byHost: { claude: 3 },
      byVersion: { "sha256:ab": 3 },
    });
  });

  test.each([
    ['{"version":1,"tal', "damaged"],
    ['{"version":1,"tallies":[{"name":"review","count":"3"}]}', "damaged"],
    ['{"version":2}', "newer Cuecard"],
  ])("%s is left alone and reported, and counting goes on", async (text, warning) => {
    const data = emptyFolder();
    await run({ data }, ["ada"]);
    const [file] = filesIn(data);
    writeFileSync(file, text);
    await run({ data }, ["ada"]);
    const report = await (await tracked({ data })).usage.report();
    expect(report).toMatchObject({ count: 1, warnings: [expect.stringContaining(warning)] });
    expect(readFileSync(file, "utf8")).toBe(text);
  });

  test("while it cannot be written, calls go on and nothing is lost", async () => {
    const data = emptyFolder();
    const { server, as, row } = await tracked({ data });
    rmSync(join(data, "usage"), { recursive: true });
    writeFileSync(join(data, "usage"), "");
    await as("ada").getPrompt("review");
    expect((await row("review")).count).toBe(1);
    expect(server.logged).toContainEqual(expect.objectContaining({ message: expect.stringContaining("not be saved") }));
    await expect(tracked({ data })).rejects.toThrow("Usage figures cannot be kept in");
    rmSync(join(data, "usage"));
    await eventually(() => expect(dirname(filesIn(data)[0] ?? "")).toContain("usage"));
  });
});

describe("with Redis", needs("redis-server"), () => {
  const on = ({ url }, data?) => ({ cluster: redis({ url }), secret: "shared", data });
  const shows = (replica, figures) =>
    eventually(async () => expect(await replica.row("review")).toMatchObject(figures));

  test("replicas add up, with folders that are shared, their own or none, and restore what Redis loses", async () => {
    const where = await ownRedis();
    const shared = emptyFolder();
    await run(on(where), ["gone"]);
    const all = await Promise.all([shared, shared, emptyFolder(), undefined].map((data) => tracked(on(where, data))));
    for (const [index, { as }] of all.entries()) {
      for (const person of ["ada", `own-${index}`]) await as(person).getPrompt("review");
    }
    for (const replica of all) await shows(replica, { count: 9, users: 6 });

    const client = await inspector(where);
    for (const key of await client.keys("*")) expect(await client.pTTL(key)).toBeGreaterThan(0);
    await client.flushAll();
    for (const replica of all) await shows(replica, { count: 8, users: 5 });
  });

  test("an outage loses nothing and counts nothing twice, even across a restart", async () => {
    const where = await ownRedis();
    const [cable, data] = [await cableTo(where), emptyFolder()];
    const [reader, cutOff] = await Promise.all([tracked(on(where)), tracked(on(cable))]);
    await cutOff.as("ada").getPrompt("review");
    await run(on(cable, data), ["bob"]);
    await shows(reader, { count: 2 });

    cable.cut();
    await cutOff.as("ada").getPrompt("review");
    await run(on(cable, data), ["cy"]);
    const warnings = [expect.stringContaining("which hosts report"), expect.stringContaining("Redis")];
    expect(await cutOff.usage.report()).toMatchObject({ count: 2, warnings });
    cable.mend();
    await (await tracked(on(cable, data))).usage.report();
    for (const replica of [reader, cutOff]) await shows(replica, { count: 4, users: 3 });
  });
});
