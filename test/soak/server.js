// The server under soak: code, a watched folder and releases from git, with most features on. When asked, it reports
// its memory and its records.

import { completable, MCPServer, token } from "cuecard";
import { loadPrompts } from "cuecard/files";
import { keyFile } from "cuecard/keys";
import { trackUsage } from "cuecard/usage";
import { z } from "zod";
import { addLibrary } from "../fixtures/library.js";

const [folder, repository, data, keysPath] = process.argv.slice(2);
const Scratch = token("scratch");
const server = new MCPServer({
  name: "soak",
  version: "1",
  keys: keyFile(keysPath),
  promptsAsTools: "each",
  limits: { askMs: 2000 },
});

const events = [];
addLibrary(server, events)
  .provide(Scratch, () => ({ [Symbol.dispose]() {} }), { lifetime: "request" })
  .use(async ({ ctx }, next) => (await ctx.resolve(Scratch)) && next())
  .tool({ name: "flood" }, async (_, { progress }) => {
    for (let step = 0; step < 200; step++)
      await new Promise((done) => setImmediate(done, progress(step, 200, "x".repeat(65_536))));
    return "done";
  });

let generation = 0;
setInterval(() => {
  server.removePrompt("changing");
  server.prompt(
    { name: "changing", schema: z.object({ a: completable(z.string(), [`${generation++}`]) }) },
    () => "changed",
  );
  events.length = 0;
  void server.sendResourceUpdated("docs://guide");
}, 100);

await loadPrompts(server, folder, { watch: true, public: true });
await loadPrompts(server, `git+file://${repository}#main`, { watch: true, pollMs: 200, data });
const usage = trackUsage(server, { data });

process.on("message", async () => {
  const records = { usage: await usage.report(), people: await usage.people() };
  // Twice, with a pause for finalizers.
  globalThis.gc();
  await new Promise((done) => setTimeout(done, 50));
  globalThis.gc();
  process.send({ memory: process.memoryUsage(), ...records });
});
process.on("disconnect", () => process.exit());
process.send(await server.listen(0));
