import { trackUsage } from "cuecard/usage";
import { expect, onTestFinished, test, vi } from "vitest";
import { folderWith } from "../files/support.js";
import { clone, LIBRARY, serveLibrary } from "../marketplace/support.js";

const FILES = { ...LIBRARY, "team/agents/scout.md": "---\nname: scout\ndescription: Looks around\n---\nLook." };

test("only what has gone to a host that does not report is unknown, until that host is gone", async () => {
  let usage;
  const prepare = (server) => {
    server.prompt({ name: "coded" }, () => "Text");
    usage = trackUsage(server, { data: folderWith({}) });
  };
  const { urlFor } = await serveLibrary(FILES, { prepare });
  const unknown = async () => (await usage.report()).rows.flatMap(({ name, use }) => (use === "unknown" ? name : []));
  expect(await unknown()).toEqual([]);

  await clone(urlFor("ada"));
  expect(await unknown()).toEqual(["team.pdf", "team.review", "team.scout"]);

  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 91 * 86_400_000 });
  onTestFinished(() => void vi.useRealTimers());
  expect(await unknown()).toEqual([]);
});

test("what only people may start is a command in Gemini CLI, which reports none", async () => {
  let usage;
  const files = {
    ...FILES,
    "cuecard.yaml": `${FILES["cuecard.yaml"]}usage: true\n`,
    "team/agents/lead.md": "---\nname: lead\ndescription: Leads\ndisable-model-invocation: true\n---\nLead.",
  };
  const { urlFor } = await serveLibrary(files, { prepare: (server) => (usage = trackUsage(server)) });
  await clone(urlFor("ada", "gemini"));
  const unknown = (await usage.report()).rows.filter(({ use }) => use === "unknown");
  expect(unknown.map(({ name }) => name)).toEqual(["team.lead", "team.review"]);
});
