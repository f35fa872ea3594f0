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
