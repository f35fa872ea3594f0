import { connect } from "cuecard/testing";
import { describe, expect, test } from "vitest";
import { handshakeServer } from "../fixtures/handshake-server.js";
import { listen } from "../sources/support.js";
import { CLIENTS, connectOfficial } from "../support/clients.js";
import { eventually } from "../support/eventually.js";
import { failureOf, gate, textOf } from "../support/server.js";
import { COMMAND, mounting, names, serveSessions, UPSTREAMS } from "./support.js";

const echo = ({ message }) => ({ action: "accept", content: { word: message } });

describe.each(UPSTREAMS)("from $name", ({ start }) => {
  test.each(CLIENTS.slice(0, 2))("questions reach $name, and the tool runs once", async (kind) => {
    const { url } = await (await mounting(await start())).listen(0);
    const answers = { "elicitation/create": echo };
    const client = await connectOfficial(kind, url, { answers, capabilities: { elicitation: {} } });
    expect(textOf(await client.callTool({ name: "ask", arguments: { about: "x" } }))).toBe("First of x, Second of x");
    expect(textOf(await client.callTool({ name: "counts" }))).toBe("1 0");
  });

  test.each(CLIENTS.slice(0, 2))("progress reaches $name, whose cancellation stops the tool", async (kind) => {
    const { url } = await (await mounting(await start())).listen(0);
    const client = await connectOfficial(kind, url);
    const stop = new AbortController();
    const onprogress = (progress) => stop.abort(JSON.stringify(progress));
    const calling = client.callTool({ name: "wait" }, { signal: stop.signal, onprogress });
    await expect(calling).rejects.toThrow('{"progress":1,"total":2,"message":"Half"}');
    await eventually(async () => expect(textOf(await client.callTool({ name: "counts" }))).toBe("0 1"));
  });

  test("a caller who cannot be asked is told so", async () => {
    const client = connect(await mounting(await start()));
    expect(await failureOf(client.callTool("ask", { about: "x" }))).toMatchObject({ code: -32021 });
  });

  test("changes to lists and resources reach those who pass the rule", async () => {
    const staff = { roles: ["staff"] };
    const server = await mounting(await start(), staff);
    const [insider, outsider] = [
      await listen(server, staff, ["notes://today"]),
      await listen(server, {}, ["notes://today"]),
    ];
    const client = connect(server, { as: staff });
    await eventually(async () => {
      await client.callTool("touch");
      expect(insider()).toContain("notes://today");
    });
    await client.callTool("grow");
    await eventually(() => expect(insider()).toContain("prompts"));
    expect(names((await client.listPrompts()).prompts)).toContain("grown");
    expect(outsider()).toEqual([]);
  });
});

describe("with a question of Ann's open at a handshake server", () => {
  async function askBoth(target) {
    const server = await mounting(target);
    const [asked, answering] = [gate(), gate()];
    const onElicit = (question) => {
      asked.open();
      return answering.opened.then(() => echo(question));
    };
    const ann = connect(server, { as: { userId: "ann" }, onElicit }).callTool("ask", { about: "Ann" });
    await asked.opened;
    const bob = await connect(server, { as: { userId: "bob" }, onElicit: echo }).callTool("ask", { about: "Bob" });
    answering.open();
    expect(textOf(await ann)).toBe("First of Ann, Second of Ann");
    return textOf(bob);
  }

  test("Bob gets his own, over HTTP", async () => {
    expect(await askBoth((await serveSessions(handshakeServer)).url)).toBe("First of Bob, Second of Bob");
  });

  test("a program's next question goes to nobody, since it may be for either", async () => {
    expect(await askBoth(COMMAND)).toContain("nobody can be asked");
  });
});

test("a question that is never answered ends its call at the other server", async () => {
  const server = await mounting(COMMAND, {}, { limits: { askMs: 500 } });
  const asked = gate();
  const silent = connect(server, { as: { userId: "ann" }, onElicit: () => new Promise(asked.open) });
  void silent.callTool("ask", { about: "Ann" });
  await asked.opened;
  const bob = connect(server, { as: { userId: "bob" }, onElicit: echo });
  await eventually(async () => expect(textOf(await bob.callTool("ask", { about: "Bob" }))).toContain("Second of Bob"));
});
