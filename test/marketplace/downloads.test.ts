import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { get } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { project } from "../cli/run.js";
import { eventually } from "../support/eventually.js";
import { skill } from "./support.js";

const MiB = 2 ** 20;

test("the catalogue's downloads that nobody reads stay within the budget, and give way to one that is read", async () => {
  const sample = randomBytes(8 * MiB);
  const space = project({
    "skills/pdf/SKILL.md": skill("pdf", "Fill in the form."),
    "skills/pdf/sample.bin": sample,
    "server.js": `import { MCPServer } from "cuecard";
      import { loadPrompts } from "cuecard/files";
      const server = new MCPServer({ name: "acme", version: "1.0.0", limits: { heldBytes: ${48 * MiB} } });
      await loadPrompts(server, "skills");
      export default server;`,
  });
  const { url } = await space.serveHttp(["server.js", "--catalogue"]);
  const file = new URL("catalogue/file?name=pdf&path=sample.bin", url);

  const unread = [];
  for (let count = 0; count < 12; count++) {
    const asking = get(file, { agent: false }).on("error", () => {});
    onTestFinished(() => void asking.destroy());
    const [response] = await once(asking, "response");
    unread.push(response.on("error", () => {}));
  }
  await eventually(async () => {
    const { blob } = await (await fetch(file)).json();
    expect(Buffer.from(blob, "base64").equals(sample)).toBe(true);
  });

  // No more than the budget has room for were kept to their end.
  await Promise.all(unread.map((response) => new Promise((closed) => response.resume().on("close", closed))));
  expect(unread.filter(({ statusCode, complete }) => statusCode === 200 && complete).length).toBeLessThan(6);
});
