// `cuecard serve` for a large company: its memory, and the time of a history.
import { makeCompany, OFTEN_EDITED, rolesOf } from "../work/company.js";
import { itemName } from "../work/library.js";
import { httpClient } from "../work/protocol.js";
import { freePort, untilReady } from "./catalogue.js";
import { scratchPath } from "./fixtures.js";
import { benchPath, launchNode, peakMemory } from "./process.js";

const PEOPLE_IN_A_ROUND = 200;

async function serve(entrant) {
  const { work } = entrant;
  const { addKey } = await import("../../dist/keys.js");
  const [keyFile, port] = [scratchPath(), await freePort()];
  const keys = [];
  for (let person = 0; person < work.people; person++) {
    keys.push(await addKey(keyFile, `person-${person}`, { roles: rolesOf(work, person) }));
  }
  const flags = ["--catalogue", "--port", `${port}`, "--keys", keyFile, "--data", scratchPath()];
  const args = [benchPath("../dist/cli.js"), "serve", makeCompany(scratchPath(), work), ...flags];
  const env = { CUECARD_SECRET: crypto.randomUUID() };
  const { child } = launchNode(entrant, [...args, "--prompts-as-tools", "search"], { env, stderr: "ignore" });
  const url = `http://127.0.0.1:${port}`;
  await untilReady(child, port);

  /** Checks that the person is in their channel, and gives their client. */
  async function list(person) {
    const client = await httpClient(`${url}/mcp`, work.era, { token: keys[person] });
    let listed = 0;
    let cursor;
    do {
      const page = await client.call("prompts/list", { cursor });
      listed += page.prompts.length;
      cursor = page.nextCursor;
    } while (cursor);
    const { _meta } = await client.call("prompts/get", { name: itemName(0) });
    if (listed < work.prompts / 2 || _meta["cuecard/version"].channel !== rolesOf(work, person)[0]) {
      throw new Error("A list is too short, or from the wrong channel");
    }
    return client;
  }

  async function timeHistory(person) {
    const body = JSON.stringify({ key: keys[person] });
    const signedIn = await fetch(`${url}/catalogue/sign-in`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body,
    });
    const cookie = signedIn.headers
      .getSetCookie()
      .map((line) => line.split(";")[0])
      .join("; ");
    // The log of a prompt that is seldom edited goes back to the first commit.
    const name = itemName(person % 2 ? person % OFTEN_EDITED : person % (work.prompts / 2));
    const start = performance.now();
    const history = await fetch(`${url}/catalogue/history?name=${name}&limit=10`, { headers: { cookie } });
    if (!(await history.json()).revisions.length) throw new Error("A history is empty");
    return performance.now() - start;
  }

  return { child, list, timeHistory, stop: () => child.kill() };
}

/** The time is that of one person's list. */
export async function companyLists(entrant) {
  const { child, list, stop } = await serve(entrant);
  const { channels } = entrant.work;
  return {
    async round() {
      const start = performance.now();
      for (let person = 0; person < channels; person++) await list(person);
      return { time: (performance.now() - start) / channels, peak: peakMemory(child) };
    },
    stop,
  };
}

/** Each person lists, searches and opens a history. The time is that of a round's slowest history. */
export async function companyDay(entrant) {
  const { child, list, timeHistory, stop } = await serve(entrant);
  let turn = 0;
  return {
    async round() {
      let time = 0;
      for (let count = 0; count < PEOPLE_IN_A_ROUND; count++) {
        const person = turn++ % entrant.work.people;
        const client = await list(person);
        const found = await client.call("tools/call", {
          name: "search_prompts",
          arguments: { query: `checklist ${person}` },
        });
        if (!JSON.stringify(found).includes(itemName(person))) throw new Error("A search has missed its prompt");
        time = Math.max(time, await timeHistory(person));
      }
      return { time, peak: peakMemory(child) };
    },
    stop,
  };
}
