// Text that means nothing in its own dialect must mean nothing once it is converted for a host that acts on such text.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { convertPrompt } from "../../src/library/formats/convert.js";
import { machine } from "./support/machine.js";

const INERT = [
  "!`touch ran` and !{touch ran} and ```!touch ran```",
  "@secret.txt and @{secret.txt} and (@secret.txt)",
  "$0 $1 $150 \\$1 $ARGUMENTS $ARGUMENTS[0] {{args}} ${CLAUDE_SESSION_ID}",
].join("\n");
const SOURCE = `---\narguments: { task: }\n---\nFix!{{ task }}\n{% raw %}${INERT}{% endraw %}`;

test.each([
  ["claude", "command", ".claude/commands"],
  ["gemini", "gemini", ".gemini/commands"],
  ["opencode", "opencode", ".config/opencode/commands"],
] as const)("%s fills the placeholder, and nothing else", async (host, target, folder) => {
  const { path, bytes } = await convertPrompt({ dialect: "cuecard", name: "fix", bytes: Buffer.from(SOURCE) }, target);
  const { ask, run, project } = machine({ [`${folder}/${path}`]: bytes.toString(), "project/secret.txt": "SECRET" });
  // opencode looks for files from the root of the repository.
  await run("git", ["init", "--quiet"]);
  const { text, body } = await ask(host, { command: "fix", text: "login" });
  expect(text.replaceAll("\u2060", "")).toContain(`Fix!login\n${INERT}`);
  expect(JSON.stringify(body)).not.toContain("SECRET");
  expect(existsSync(join(project, "ran"))).toBe(false);
});

test("claude fills a command that counts from one in the right order", async () => {
  const source = Buffer.from("---\nargument-hint: [pr] [owner]\n---\nReview $1 for $2, at a cost of $0.");
  const { path, bytes } = await convertPrompt({ dialect: "command", name: "fix", bytes: source }, "command");
  const { ask } = machine({ [`.claude/commands/${path}`]: bytes.toString() });
  const { text } = await ask("claude", { command: "fix", text: "7 ada" });
  expect(text).toContain("Review 7 for ada, at a cost of $0.");
});
