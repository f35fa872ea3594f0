import { assistant, user } from "cuecard";
import { connect } from "cuecard/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { makeServer } from "../support/server.js";

const schema = z.object({ language: z.string().default("go") });

test("a prompt's text is one call", async () => {
  const server = makeServer().prompt({ name: "review", schema }, ({ language }) => `Review this ${language}.`);
  server.prompt({ name: "chat" }, () => [user("Hi"), assistant("Hello")]);
  expect(await connect(server).getPromptText("review", { language: "rust" })).toBe("Review this rust.");
  expect(await connect(server).getPromptText("chat")).toBe("[user]\nHi\n\n[assistant]\nHello\n");
});

test("a misspelt argument is refused, and a hidden prompt stays unknown", async () => {
  const server = makeServer().prompt({ name: "review", schema, roles: ["engineer"] }, () => "");
  const get = (roles) => connect(server, { as: { roles } }).getPrompt("review", { langauge: "rust" });
  await expect(get(["engineer"])).rejects.toThrow("no argument 'langauge'. Did you mean 'language'?");
  await expect(get([])).rejects.toThrow("Unknown prompt 'review'");
});
