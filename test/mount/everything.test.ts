// The official reference server, which knows only the handshake, through a mount to clients of both eras.

import { createRequire } from "node:module";
import { createServer } from "@modelcontextprotocol/server-everything/dist/server/index.js";
import { describe, expect, test } from "vitest";
import { CLIENTS, connectOfficial } from "../support/clients.js";
import { textOf } from "../support/server.js";
import { mounting, names, serveSessions } from "./support.js";

const SCRIPT = createRequire(import.meta.url).resolve("@modelcontextprotocol/server-everything/dist/index.js");

describe.each([
  ["a command", () => ({ command: process.execPath, args: [SCRIPT, "stdio"] })],
  ["a URL", async () => (await serveSessions(() => createServer().server)).url],
])("as %s", (_, start) => {
  test.each(CLIENTS.slice(0, 2))("it works for $name", async (kind) => {
    const server = await mounting(await start(), { prefix: "all" });
    const answers = {
      "elicitation/create": () => ({ action: "accept", content: { name: "Ann" } }),
      "sampling/createMessage": () => ({ role: "assistant", model: "m", content: { type: "text", text: "Sampled" } }),
    };
    const capabilities = { elicitation: { form: {}, url: {} }, sampling: {} };
    const client = await connectOfficial(kind, (await server.listen(0)).url, { answers, capabilities });
    const call = (name, args = {}, options = {}) => client.callTool({ name: `all_${name}`, arguments: args }, options);

    expect(names((await client.listPrompts()).prompts)).toHaveLength(4);
    expect(textOf(await client.getPrompt({ name: "all.args-prompt", arguments: { city: "Oslo" } }))).toContain("Oslo");
    const { completion } = await client.complete({
      ref: { type: "ref/prompt", name: "all.completable-prompt" },
      argument: { name: "name", value: "" },
      context: { arguments: { department: "Engineering" } },
    });
    expect(completion.values).toContain("Alice");

    for (const { uri } of (await client.listResources()).resources)
      expect(textOf(await client.readResource({ uri }))).not.toBe("");
    const link = (await call("get-resource-links", { count: 1 })).content.find(({ type }) => type === "resource_link");
    expect((await client.readResource({ uri: link.uri })).contents).toHaveLength(1);

    expect(textOf(await call("get-sum", { a: 1, b: 2 }))).toContain("3");
    expect((await call("get-tiny-image")).content).toContainEqual(expect.objectContaining({ type: "image" }));
    expect((await call("get-structured-content", { location: "Chicago" })).structuredContent).toHaveProperty(
      "temperature",
    );
    const progress = [];
    await call(
      "trigger-long-running-operation",
      { duration: 0.1, steps: 2 },
      { onprogress: (each) => progress.push(each) },
    );
    expect(progress[0]).toMatchObject({ progress: 1, total: 2 });
    expect(textOf(await call("trigger-sampling-request", { prompt: "Hi" }))).toContain("Sampled");
    expect(JSON.stringify(await call("trigger-elicitation-request"))).toContain("Ann");
    expect(server.logged.filter(({ level }) => level !== "debug")).toMatchObject([
      { message: expect.stringContaining("'simulate-research-query' runs only as a task") },
    ]);
  });
});
