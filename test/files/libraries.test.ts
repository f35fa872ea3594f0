import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { workspace } from "../cli/run.js";
import { loadedBy } from "../support/loaded.js";
import { folderWith, md } from "./support.js";

const LIBRARIES = ["smol-toml", "liquidjs", "ignore"];

test.each([
  [[], { "a.md": "x", "settings.toml": "[package]" }, false],
  [["smol-toml"], { "a.toml": 'prompt = "x"' }, false],
  [["liquidjs"], { "a.md": md("arguments: {}", "x") }, false],
  [["ignore"], { "a.md": "x", ".gitignore": "*.log" }, true],
])("a folder loads only the libraries that it needs: %j", async (expected, files, watch) => {
  const script = `import { MCPServer } from "cuecard"; import { loadPrompts } from "cuecard/files";
    const server = new MCPServer({ name: "test", version: "1.0.0" });
    const { report } = await loadPrompts(server, process.argv[1], { watch: ${watch} });
    await server.close();
    console.log(report.prompts.length);`;
  const args = ["--input-type=module", "-e", script, folderWith(files)];
  const { packages } = await loadedBy((env) => {
    const { stdout } = spawnSync(process.execPath, args, { env, encoding: "utf8", timeout: 25_000 });
    expect(stdout).toBe("1\n");
  });
  expect(LIBRARIES.filter((name) => packages.includes(name))).toEqual(expected);
});

test("a template's dates are in the machine's language, though it is not looked up at the start", async () => {
  const { run } = workspace({ "prompts/a.md": md("arguments: {}", '{{ "2027-03-15" | date: "%B" }}') });
  const { stdout } = await run(["get", "prompts", "a"], { env: { LC_ALL: "de_DE.UTF-8" } });
  expect(stdout).toContain("März");
});
