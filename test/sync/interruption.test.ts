import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scriptedServer } from "../client/support.js";
import { fewOrAll } from "../support/seeds.js";
import { filesIn, skill, withLibrary } from "./support.js";

const KILLS = Number(process.env.SYNC_KILLS ?? fewOrAll(2, 5));
const NAMES = Array.from({ length: 30 }, (_, index) => `item-${index}`);
const NOTES = "notes/mine.md";

/** In each version some items are away, some skills differ in one file, and the others differ in all. */
function itemsAt(version) {
  const items = {};
  for (const [index, name] of NAMES.entries()) {
    if (index >= 5 && (index + version) % 5 === 0) continue;
    const rest = index % 3 === 0 ? 0 : version;
    items[`commands/do-${name}.md`] = { "": `Version ${version}` };
    items[`skills/${name}`] = {
      "/SKILL.md": skill(name, `Version ${version}`),
      [`/parts/${rest}.md`]: "Part",
      "/b.md": `${rest}`,
    };
  }
  return items;
}

const filesAt = (version) =>
  Object.fromEntries(
    Object.entries(itemsAt(version)).flatMap(([place, files]) =>
      Object.entries(files).map(([path, text]) => [place + path, text]),
    ),
  );

function publish({ write, at }, version) {
  rmSync(at("lib"), { recursive: true, force: true });
  for (const [path, text] of Object.entries(filesAt(version))) write(`lib/${path}`, text);
}

/** Kills its process just before the call of the file system that KILL_AT counts to. With none, it prints the count. */
const KILLER = `
  const fs = require("node:fs");
  let calls = 0;
  for (const name of ["mkdirSync", "writeFileSync", "renameSync", "unlinkSync", "rmdirSync", "rmSync", "chmodSync"]) {
    const original = fs[name];
    fs[name] = (...args) => {
      if (++calls === Number(process.env.KILL_AT)) process.kill(process.pid, "SIGKILL");
      return original(...args);
    };
  }
  process.on("exit", () => console.error(calls));`;

/** Files of the user's, in each of which sync has a part. */
const SETTINGS = {
  ".codex/AGENTS.md": "# Mine\n",
  ".codex/config.toml": 'model = "x" # Mine',
  ".config/opencode/opencode.json": '{\n  "theme": "x" // Mine\n}\n',
};
/** A run ends with those files and the record. */
const LAST_CALLS = 40;

test(
  `${KILLS} kills at random moments lose nothing of the user's, and leave no half item`,
  async () => {
    const computer = withLibrary({}, { "killer.cjs": KILLER });
    const { start, synced, write, at } = computer;
    const claude = at("home/.claude");
    for (const [path, text] of Object.entries(SETTINGS)) write(`home/${path}`, text);
    function run(version, killAt, ...flags) {
      publish(computer, version);
      write("lib/rules/brief.md", `Version ${version}`);
      const servers = { docs: { command: `Version ${version}` }, [`only-${version}`]: { command: "true" } };
      write("lib/.mcp.json", JSON.stringify({ mcpServers: servers }));
      const env = { NODE_OPTIONS: `--require ${at("killer.cjs")}`, KILL_AT: killAt };
      return start(["sync", "lib", "--for", "claude,codex,opencode", ...flags], env).ended;
    }

    await run(0);
    const mine = { "commands/own.md": "Own", "commands/do-item-0.md": "Edited", "skills/own/SKILL.md": "Own" };
    const notes = Object.fromEntries([1, 3, 7, 8].map((index) => [`skills/item-${index}/${NOTES}`, `Notes ${index}`]));
    for (const [path, text] of Object.entries({ ...mine, ...notes })) write(`home/.claude/${path}`, text);

    const shares = fc.sample(fc.noBias(fc.integer({ min: 1, max: 1000 })), { seed: 1, numRuns: KILLS });
    const calls = Number((await run(1)).stderr);
    let killed = 0;
    for (const [round, permille] of shares.entries()) {
      // A run that follows a kill has more to do, so each kill near the end follows a whole run.
      const isLate = round % 3 === 0;
      if (isLate) await run(5 * round + 5);
      const killAt = isLate ? calls - (permille % LAST_CALLS) : Math.ceil((calls * permille) / 1000);
      if ((await run(5 * round + 6 + (round % 3), killAt)).code !== 0) killed++;

      const files = filesIn(claude);
      expect(files).toMatchObject(mine);
      // Between two renames, a skill and the notes in it are in the staging folder.
      for (const [path, text] of Object.entries(notes)) {
        expect(files[path] ?? files[path.replace("skills", ".cuecard-skills/old")]).toBe(text);
      }
      for (const name of NAMES) {
        const { [`/${NOTES}`]: _, ...held } = filesIn(join(claude, "skills", name), "/");
        const version = /Version (\d+)/.exec(held["/SKILL.md"])?.[1];
        expect(held).toEqual(version ? itemsAt(Number(version))[`skills/${name}`] : {});
        expect(files[`commands/do-${name}.md`] ?? "Edited").toMatch(/^(Version \d+|Edited)$/);
      }
      for (const path of Object.keys(SETTINGS)) {
        const text = readFileSync(at(`home/${path}`), "utf8");
        expect(text.match(/Mine|Version \d+/g)).toEqual(["Mine", expect.stringContaining("Version")]);
      }
    }
    expect(killed).toBeGreaterThanOrEqual(KILLS * 0.8);

    const last = 5 * KILLS + 5;
    const { code, stdout } = await run(last);
    expect({ code, left: stdout.match(/~\S+/g) }).toEqual({ code: 0, left: ["~/.claude/commands/do-item-0.md"] });
    expect(filesIn(claude)).toMatchObject({ ...filesAt(last), ...mine, ...notes });
    expect(readdirSync(at("home/.cuecard")).filter((name) => name.startsWith("sync"))).toEqual(["sync.json"]);
    await run(last, undefined, "--remove");
    const inClaude = Object.entries({ ...mine, ...notes }).map(([path, text]) => [`.claude/${path}`, text]);
    expect(synced()).toEqual({ ...Object.fromEntries(inClaude), ...SETTINGS });
  },
  60_000 + KILLS * 10_000,
);

test("a skill that a crash left between two renames is put back, though the library is out of reach", async () => {
  const { sync, run, synced, at } = withLibrary({ "skills/pdf/SKILL.md": skill("pdf") });
  await sync();
  const before = synced();
  mkdirSync(at("home/.claude/.cuecard-skills/old"), { recursive: true });
  renameSync(at("home/.claude/skills/pdf"), at("home/.claude/.cuecard-skills/old/pdf"));
  const { url } = await scriptedServer({});
  expect((await run(["sync", url, "--for", "claude"])).code).toBe(1);
  expect(synced()).toEqual(before);
});

test("runs at once take turns", async () => {
  const computer = withLibrary();
  publish(computer, 0);
  const runs = await Promise.all([1, 2, 3].map(() => computer.runApart(["sync", "lib", "--for", "claude"])));
  expect(runs.map(({ code, stdout }) => `${code} ${stdout.split(/[: ]/)[0]}`).sort()).toEqual([
    "0 Added",
    "0 Up",
    "0 Up",
  ]);
  expect(filesIn(computer.at("home/.claude"))).toEqual(filesAt(0));
});
