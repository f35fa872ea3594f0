import { randomUUID } from "node:crypto";
import { Hono } from "hono";
import { hostSettings } from "../../../framework/hosts/settings.js";
import { pageRoutes, strictPolicy } from "../../catalogue/page.js";
import { installation, serveCommand } from "../installation.js";
import type { Connections, Detail, Status } from "./contract.js";
import { serveMcp } from "./endpoint.js";
import { loopbackOnly } from "./guard.js";
import { OfferedFiles } from "./offered-files.js";
import type { ServerVersion } from "./version.js";
import type { Workspace } from "./workspace.js";

/** The page at /, the MCP endpoint at /mcp, and under /dev what only an author may know. */
export async function createRoutes(workspace: Workspace): Promise<Hono> {
  const started = randomUUID();
  const ask: ServerVersion["ask"] = async (name, ...args) => (await workspace.current()).ask(name, ...args);
  const sources = new OfferedFiles();
  const app = new Hono();
  app.use(loopbackOnly, strictPolicy);
  app.onError((error, c) => c.text(error.message, 500));
  app.route("/", await pageRoutes(installation.dist, "playground"));

  app.all("/mcp", (c) => serveMcp(c.req.raw, workspace));

  app.get("/dev/status", async (c) => {
    const { restricted } = await ask("summary");
    const { kind, target, isLoaded: loaded, failure } = workspace;
    return c.json({ kind, target, loaded, failure, restricted } satisfies Status);
  });

  app.get("/dev/problems", async (c) => {
    if (c.req.query("checked") !== undefined) await workspace.check?.();
    const problems = workspace.problems();
    for (const problem of problems) sources.offerFault(problem);
    return c.json(problems);
  });

  app.get("/dev/paths", async (c) => c.json(await ask("paths")));

  app.get("/dev/components", async (c) => c.json(await ask("components", new URL(c.req.url).search)));

  app.get("/dev/detail", async (c) => {
    const revision = `${started}/${workspace.revision}`;
    const { source, ...rest } = await ask("describe", c.req.query());
    return c.json({ ...rest, revision, source: sources.offerDefinition(c.req.query(), source) } satisfies Detail);
  });

  app.get("/dev/source", async (c) => {
    const text = await sources.read(c.req.query("file") ?? "");
    return text === undefined ? c.text("It is not a file of this server's.", 404) : c.json({ text });
  });

  app.get("/dev/cause", async (c) => {
    const failure = await ask("cause", c.req.query("id") ?? "", c.req.query());
    sources.offerFault(failure?.place);
    return c.json(failure);
  });

  app.get("/dev/hosts", async (c) => {
    const query = new URL(c.req.url).searchParams;
    const name = query.get("name") ?? "";
    query.delete("name");
    const url = `http://${c.req.header("Host")}/mcp?${query}`.replace(/\?all=$/, "?all");
    const { command, args } = serveCommand(workspace.target);
    const { userId: user, roles, permissions } = await ask("callerFor", String(query));
    const caller = Object.entries({ user, roles, permissions }).flatMap(([flag, value]) =>
      value?.length ? [`--${flag}`, String(value)] : [],
    );
    const stdio = hostSettings({ command, args: [...args, ...caller] }, name);
    return c.json({ dev: hostSettings({ url }, name), stdio } satisfies Connections);
  });
  return app;
}
