import { parseArgs } from "node:util";
import { LOADS } from "./measure.js";
import { SERVERS } from "./servers/index.js";
import { SUITES } from "./suites/index.js";
import { ERAS } from "./work/protocol.js";

const names = (table) => Object.keys(table).join(", ");

export const HELP = `npm run bench -- [SUITE...] [flags]

Suites: ${names(SUITES)} (default: all)

  --only TEXT     only the rows whose name holds TEXT; may be repeated
  --era ERA       ${names(ERAS)}
  --servers A,B   in place of each row's own: ${names(SERVERS)}
  --via NAME      send the rows that use listen() through another interface: ${names(LOADS)}
  --processes N   processes of each server, in a row that is a load
  --rounds N      turns for each process
  --seconds N     length of a turn
  --warmup N      the most seconds of load before the first turn
  --profile       print where Cuecard spends its time; this slows it
  --page          only the rows that docs/benchmarks.md shows
  --write         put the figures into docs/benchmarks.md, and redraw its chart

BENCH_LIBRARY names a folder of real prompt files, for a row of the suite "start".`;

function known(kind, table, name) {
  if (name === undefined || Object.hasOwn(table, name)) return name;
  throw new Error(`Unknown ${kind} "${name}". Choose from ${names(table)}.`);
}

function positive(flag, text) {
  if (Number(text) > 0) return Number(text);
  throw new Error(`--${flag} takes a number above 0, not "${text}".`);
}

export function readOptions() {
  const [string, boolean] = [{ type: "string" }, { type: "boolean" }];
  const filters = { only: { ...string, multiple: true }, era: string, servers: string, via: string, profile: boolean };
  const timing = { processes: string, rounds: string, seconds: string, warmup: string };
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { ...filters, ...timing, page: boolean, write: boolean, help: boolean },
  });
  const given = (flags) => Object.keys(flags).filter((flag) => flag in values);

  const [change] = given({ servers: string, via: string, profile: boolean });
  if (values.write && change) throw new Error(`--write records rows as they are, so it cannot take --${change}.`);
  return {
    ...values,
    suites: positionals.length ? positionals.map((name) => known("suite", SUITES, name)) : Object.keys(SUITES),
    era: known("era", ERAS, values.era),
    via: known("interface", LOADS, values.via),
    servers: values.servers?.split(",").map((name) => known("server", SERVERS, name)),
    timing: Object.fromEntries(given(timing).map((flag) => [flag, positive(flag, values[flag])])),
  };
}

const NOT_SET_UP_FOR_PEERS = ["args", "middleware", "services", "tracing", "changesPerSecond"];

function takesPart(server, row) {
  const { peer, eras } = SERVERS[server];
  if (row.feature || (row.driver && row.driver !== "firstAnswer")) return row.servers.includes(server);
  if (peer && NOT_SET_UP_FOR_PEERS.some((key) => row.work[key])) return false;
  return server !== "plain" && (!peer || peer.includes(row.work.via)) && (!eras || eras.includes(row.work.era));
}

/** The suite's rows that the options select: one for each era, with the servers that can do its work. */
export function selectRows(suite, { only, page, era, servers, via }) {
  return SUITES[suite].rows
    .filter(({ targets }) => !page || targets.some((target) => target.page))
    .filter(({ name }) => !only || only.some((text) => name.toLowerCase().includes(text.toLowerCase())))
    .filter((row) => !via || !(row.driver || row.work.via || row.feature?.teams || row.work.client))
    .flatMap((row) =>
      (row.eras ?? Object.keys(ERAS)).map((era) => ({ ...row, work: { via: via ?? "listen", ...row.work, era } })),
    )
    .filter(({ work }) => !era || (work.era ?? era) === era)
    .filter(({ work }) => work.via !== "client" || work.era === "modern")
    .map((row) => ({ ...row, servers: (servers ?? row.servers).filter((server) => takesPart(server, row)) }))
    .filter((row) => row.servers.length > 0);
}
