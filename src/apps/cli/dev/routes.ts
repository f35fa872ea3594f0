import { randomUUID } from "node:crypto";
import { dirname } from "node:path";
import { Hono } from "hono";
import { hostSettings } from "../../../framework/hosts/settings.js";
import { pageRoutes, strictPolicy } from "../../catalogue/page.js";
import { installation, serveCommand } from "../installation.js";
import type { Causes } from "./causes.js";
import type { Connections, Detail, Status } from "./contract.js";
import { serveMcp } from "./endpoint.js";
import { failureOf } from "./failures.js";
import { ownPageOnly } from "./guard.js";
import { Inventory } from "./inventory.js";
import { Sources } from "./sources.js";
import type { Workspace } from "./workspace.js";

/** The page at /, the MCP endpoint at /mcp, and under /dev what only an author may know. */
export async function createRoutes(workspace: Workspace, causes: Causes): Promise<Hono> {
  const started = randomUUID();
  const inventory = new Inventory(workspace);
  const sources = new Sources();
  const app = new Hono();
  app.use(ownPageOnly, strictPolicy);
  app.onError((error, c) => c.text(error.message, 500));
  app.route("/", await pageRoutes(dirname(installation.script), "playground"));

  app.all("/mcp", (c) => serveMcp(c.req.raw, workspace, inventory));

  app.get("/dev/status", (c) => {
    // The page asks after each notification of a change.
    inventory.forget();
    const { kind, target, version, failure } = workspace;
    return c.json({ kind, target, loaded: version > 0, failure, restricted: inventory.restricted } satisfies Status);
  });

  app.get("/dev/problems", async (c) => {
    if (c.req.query("checked") !== undefined) await workspace.check?.();
    const problems = workspace.problems();
    for (const problem of problems) sources.offerFault(problem);
    return c.json(problems);
  });

  app.get("/dev/paths", (c) => c.json(inventory.paths()));

  app.get("/dev/detail", (c) => {
    const { inputSchema } = inventory.find(c.req.query()) ?? {};
    const source = inventory.sourceOf(c.req.query());
    sources.offerDefinition(source);
    return c.json({ revision: `${started}/${workspace.version}`, inputSchema, source } satisfies Detail);
  });

  app.get("/dev/source", async (c) => {
    const text = await sources.read(c.req.query("file") ?? "");
    return text === undefined ? c.text("It is not a file of this server's.", 404) : c.json({ text });
  });

  app.get("/dev/cause", (c) => {
    const error = causes.get(c.req.query("id") ?? "");
    if (error === undefined) return c.json(null);
    const failure = failureOf(error, inventory.sourceOf(c.req.query()));
    sources.offerFault(failure.place);
    return c.json(failure);
  });

  app.get("/dev/hosts", (c) => {
    const query = new URL(c.req.url).searchParams;
    const name = query.get("name") ?? "";
    query.delete("name");
    const url = `http://${c.req.header("Host")}/mcp?${query}`.replace(/\?all=$/, "?all");
    const { command, args } = serveCommand(workspace.target);
    const { userId: user, roles, permissions } = inventory.callerFor(query);
    const caller = Object.entries({ user, roles, permissions }).flatMap(([flag, value]) =>
      value?.length ? [`--${flag}`, String(value)] : [],
    );
    const stdio = hostSettings({ command, args: [...args, ...caller] }, name);
    return c.json({ dev: hostSettings({ url }, name), stdio } satisfies Connections);
  });
  return app;
}
