// Runs one row: starts its servers, warms them up, and gives them turns.
import { setTimeout } from "node:timers/promises";
import { catalogueFirstPage, catalogueSearch } from "./drivers/catalogue.js";
import { companyDay, companyLists } from "./drivers/company.js";
import { command, loadFolder, save } from "./drivers/files.js";
import { fixturesFor } from "./drivers/fixtures.js";
import { http } from "./drivers/http.js";
import { inProcess } from "./drivers/in-process.js";
import { marketplaceCheck, marketplaceClone, marketplaceCrowd } from "./drivers/marketplace.js";
import { mount } from "./drivers/mount.js";
import { playground } from "./drivers/playground.js";
import { manyReleases, release } from "./drivers/releases.js";
import { review } from "./drivers/review.js";
import { firstList } from "./drivers/start.js";
import { firstAnswer, stdio } from "./drivers/stdio.js";
import { streams } from "./drivers/streams.js";
import { sync } from "./drivers/sync.js";
import { loadFor } from "./work/calls.js";

/** A driver starts a server and gives `{ round(seconds), check?, stop? }`. A round resolves to its figures. */
const DRIVERS = {
  firstAnswer,
  firstList,
  streams,
  loadFolder,
  save,
  command,
  playground,
  catalogueFirstPage,
  catalogueSearch,
  sync,
  release,
  manyReleases,
  companyLists,
  companyDay,
  review,
  mount,
  marketplaceCheck,
  marketplaceClone,
  marketplaceCrowd,
};
export const LOADS = { listen: http, express: http, stdio, fetch: inProcess, client: inProcess };

const PATIENCE_SECONDS = 300;
const WARM_ANSWERS = 200_000;

function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function medians(samples) {
  const figures = Object.keys(samples[0]).filter((figure) => samples[0][figure] !== undefined);
  return Object.fromEntries(figures.map((figure) => [figure, median(samples.map((sample) => sample[figure]))]));
}

async function step(server, seconds, action) {
  const done = new AbortController();
  const stuck = setTimeout((seconds + PATIENCE_SECONDS) * 1000, null, done).then(() => {
    throw new Error("No answer came");
  });
  try {
    return await Promise.race([action(), stuck]);
  } catch (cause) {
    throw new Error(`${server}: ${cause.message}`, { cause });
  } finally {
    done.abort();
  }
}

async function enter(row, server, nodeFlags) {
  const wanted = { ...row.work, ...(server !== "plain" && row.feature) };
  const { tokens, ...fixtures } = await fixturesFor(wanted);
  const driver = DRIVERS[row.driver] ?? LOADS[wanted.via];
  return driver({ server, work: { ...wanted, ...fixtures }, tokens, nodeFlags: server === "cuecard" ? nodeFlags : [] });
}

/**
 * The compiler works by the count of calls, so a slow server needs longer to reach its full speed.
 * The servers take turns here too, since one that lies idle after its warm-up loses up to half of that speed.
 */
async function warmUp(entrants, limit) {
  const slice = Math.min(0.5, limit);
  const isWarm = ({ answers }) => answers >= WARM_ANSWERS;
  for (let spent = 0; spent < limit && !entrants.every(isWarm); spent += slice) {
    for (const entrant of entrants) {
      // Work that is timed has no rate, and is warm after one round.
      const { rate = Infinity } = await step(entrant.server, slice, () => entrant.run.round(slice));
      entrant.rate = rate;
      entrant.answers += rate * slice;
    }
  }
}

/** Starts one process of each server, and resolves to the figures of its turns, by server. */
async function takeTurns(row, { seconds, rounds, warmup, nodeFlags }) {
  const entrants = [];
  for (const server of row.servers) {
    const run = await step(server, 0, () => enter(row, server, nodeFlags));
    await step(server, 0, () => run.check?.());
    entrants.push({ server, run, answers: 0, samples: [] });
  }
  await warmUp(entrants, row.work.heavy ? warmup / 2 : warmup);
  for (let round = 0; round < rounds; round++) {
    for (const { server, run, rate, samples } of round % 2 ? entrants.toReversed() : entrants) {
      // Requests cut off at the end of a round would count against a slow server, so its rounds are longer.
      const turn = Math.max(seconds, Math.min((8 * loadFor(row.work).inFlight) / rate, 3 * seconds));
      samples.push(await step(server, turn, () => run.round(turn)));
    }
  }

  for (const { server, run } of entrants) {
    await step(server, 0, () => run.check?.());
    await run.stop?.();
  }
  return Object.fromEntries(entrants.map(({ server, samples }) => [server, samples]));
}

const overProcesses = (processes) => ({ ...medians(processes), rates: processes.map(({ rate }) => rate) });
const overTurns = (samples) => ({ ...medians(samples), peak: samples.at(-1).peak });

/** Resolves to each server's figures. Processes of one server settle at different speeds, so a load takes several. */
export async function measure(row, timing) {
  const sets = [];
  while (sets.length < (row.driver ? 1 : timing.processes)) sets.push(await takeTurns(row, timing));
  return Object.fromEntries(
    row.servers.map((server) => [server, overProcesses(sets.map((set) => overTurns(set[server])))]),
  );
}
