// A server in front of another. The other one shares the load's core, so that only the one in front is measured.
import { RUNTIMES } from "../servers/index.js";
import { http } from "./http.js";
import { benchPath, launch } from "./process.js";

/** What each puts between the prefix and a prompt's name. */
const SEPARATORS = { cuecard: ".", "mcp-use": "_" };

export async function mount(entrant) {
  const { server, work } = entrant;
  const other = launch(RUNTIMES.node, [benchPath("servers/main.js"), "cuecard", JSON.stringify(work)]);
  const { url } = await other.json();
  const run = await http({ ...entrant, work: { ...work, mounted: url, namePrefix: `other${SEPARATORS[server]}` } });
  return { ...run, stop: () => run.stop().then(other.stop) };
}
