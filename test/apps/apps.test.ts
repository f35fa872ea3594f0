import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { connect } from "cuecard/testing";
import { build } from "rolldown";
import { expect, onTestFinished, test } from "vitest";
import lunch from "../../examples/app/server.js";
import { expectTexts, inBrowser, openPage } from "../support/browser.js";
import { failureOf, makeServer } from "../support/server.js";

const app = { uri: "ui://team/board", html: "<!doctype html><p>Board" };

test("a tool names its page, which is read like any resource and not listed", async () => {
  const csp = { connectDomains: ["https://api.example.com"] };
  const server = makeServer().tool(
    { name: "board", app: { ...app, csp }, _meta: { ui: { visibility: ["app"] } } },
    () => "",
  );
  const client = connect(server);

  expect((await client.listTools()).tools[0]._meta).toEqual({ ui: { resourceUri: app.uri, visibility: ["app"] } });
  expect((await client.readResource(app.uri)).contents).toEqual([
    { uri: app.uri, mimeType: "text/html;profile=mcp-app", text: app.html, _meta: { ui: { csp } } },
  ]);
  expect((await client.listResources()).resources).toEqual([]);
  expect((await client.request("server/discover")).capabilities.extensions).toHaveProperty([
    "io.modelcontextprotocol/ui",
  ]);
});

test("the page is under the tool's rule, and goes with the tool", async () => {
  const server = makeServer().tool({ name: "board", app, roles: ["sre"], permissions: ["read"] }, () => "");
  const read = (as) => connect(server, { as }).readResource(app.uri);
  const allowed = { roles: ["sre"], permissions: ["read"] };

  expect((await read(allowed)).contents).toHaveLength(1);
  const refusals = await Promise.all(
    [{ roles: ["sre"] }, { permissions: ["read"] }, undefined].map((as) => failureOf(read(as))),
  );
  server.removeTool("board");
  const unknown = await failureOf(read(allowed));
  expect(refusals).toEqual([unknown, unknown, unknown]);
});

test("an app that cannot work is refused, and leaves nothing registered", async () => {
  const server = makeServer().tool({ name: "board", app }, () => "");
  const add = (given) => () => server.tool({ name: "other", app: given }, () => "");

  expect(add({ ...app, uri: "https://example.com" })).toThrow("Tool 'other': app.uri must begin with ui://");
  expect(add({ uri: "ui://other" })).toThrow("app.html must be a string");
  expect(add({ ...app, csp: { connectDomain: [] } })).toThrow("Did you mean 'connectDomains'?");
  expect(add(app)).toThrow("'ui://team/board' is already registered");
  expect((await connect(server).listTools()).tools).toHaveLength(1);
});

inBrowser("the example's app", () => {
  test("it draws and calls its tool in the official host bridge, in both eras", async () => {
    const input = fileURLToPath(new URL("host.js", import.meta.url));
    const { output } = await build({ input, platform: "browser", write: false, output: { codeSplitting: false } });
    const site = createServer((req, res) => {
      if (req.url === "/mcp") lunch.nodeHandler(req, res);
      else if (req.url === "/host.js") res.setHeader("content-type", "text/javascript").end(output[0].code);
      else res.setHeader("content-type", "text/html").end('<body><script type="module" src="/host.js"></script>');
    });
    await once(site.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => site.close().closeAllConnections());

    for (const [votes, era] of ["modern", "handshake"].entries()) {
      const { page } = await openPage(`http://127.0.0.1:${site.address().port}/?${era}`);
      const buttons = page.frameLocator("iframe").getByRole("button");
      await expectTexts(buttons).toEqual(["pizza: 0", `ramen: ${votes}`, "salad: 0"]);
      await buttons.nth(1).click();
      await expectTexts(buttons).toEqual(["pizza: 0", `ramen: ${votes + 1}`, "salad: 0"]);
    }
  });
});
