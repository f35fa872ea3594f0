// What each replica serves. `record` hears of every effect.

import { setTimeout as sleep } from "node:timers/promises";
import { completable } from "cuecard";
import { z } from "zod";

export function addLibrary(server, replica, record) {
  const language = completable(z.string(), ["go", "rust"]);
  server.prompt({ name: "review", schema: z.object({ language }) }, ({ language }) => `Review this ${language}.`);
  server.prompt({ name: "where" }, (_, { client }) => `${client.info().name} at ${replica}`);
  server.resource({ name: "notes", uri: "notes://today" }, () => "Notes");

  server.tool(
    { name: "work", task: true, schema: z.object({ tag: z.string(), ms: z.number() }) },
    async ({ tag, ms }, ctx) => {
      record(`began ${tag}`);
      ctx.signal.onabort = () => record(`aborted ${tag}`);
      return sleep(ms, tag, { signal: ctx.signal });
    },
  );

  server.tool({ name: "order", task: true }, async (_, ctx) => {
    const schema = z.object({ answer: z.string() });
    const size = await ctx.elicit("size", { message: "Size?", schema });
    await ctx.once("reserve", () => record("reserved"));
    const colour = await ctx.elicit("colour", { message: "Colour?", schema });
    ctx.onCommit(() => record("ordered"));
    return `${size.content.answer} ${colour.content.answer}`;
  });

  server.tool({ name: "chatter" }, (_, { log }) => {
    for (const level of ["debug", "info", "error"]) log(level, level);
    return "done";
  });

  server.tool({ name: "announce" }, async () => {
    await Promise.all([server.sendPromptsListChanged(), server.sendResourceUpdated("notes://today")]);
    return "done";
  });
}
