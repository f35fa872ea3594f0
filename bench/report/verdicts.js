// Turns figures into ratios, and ratios into met or missed.
import { PEERS, SERVERS } from "../servers/index.js";

export const FIGURES = {
  rate: { unit: "/s" },
  cpu: { unit: " µs" },
  time: { unit: " ms" },
  peak: { unit: " MiB", title: "peak memory" },
  held: { unit: " MiB", title: "memory of the process" },
  slowestGet: { unit: " ms", title: "slowest get meanwhile" },
  perStream: { unit: " KiB", title: "memory for each stream" },
  memoryGrowth: { unit: " KiB", title: "growth of the process" },
  diskGrowth: { unit: " KiB", title: "growth of git's copy" },
};

const rounded = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
export const show = (figure, value) => rounded(value) + FIGURES[figure].unit;

/** A server that spent less of the round than this on the processor was waiting for the load, or for the core. */
export const waited = ({ busy }) => busy < 0.85;

export const mainFigure = (figures) => (Object.values(figures)[0].rate === undefined ? "time" : "rate");

function bestPeer(figures, figure) {
  const sign = figure === "rate" ? -1 : 1;
  return PEERS.filter((peer) => figures[peer]).sort((a, b) => sign * (figures[a][figure] - figures[b][figure]))[0];
}

function judge({ figure, against, least, most, page }, figures) {
  const other = against === "peer" ? bestPeer(figures, figure) : against;
  if (!figures.cuecard || (against && !figures[other])) return [];
  const value = figures.cuecard[figure] / (against ? figures[other][figure] : 1);
  const asShare = figure === "rate" && !SERVERS[other].peer && !SERVERS[other].isRival;
  const format = (number) =>
    !against ? show(figure, number) : asShare ? `${rounded(number * 100)}%` : `${rounded(number)}×`;
  const name =
    { floor: "the floor", "floor-zod": "the floor with Zod", plain: "itself without" }[other] ?? SERVERS[other]?.title;
  const bound = least ?? most;
  const met = bound === undefined ? undefined : least ? value >= least : value <= most;
  const comparison = against && `${format(value)} ${asShare ? "of " : ""}${name}`;
  const target = bound ? `${least ? "at least" : "at most"} ${format(bound)}` : "";
  const verdict = bound && `${target}: ${met ? "met" : "missed"}`;
  const cpuRatio = figures.cuecard.cpu / figures[other]?.cpu;
  const byCpu = cpuRatio && figure === mainFigure(figures) && format(figure === "rate" ? 1 / cpuRatio : cpuRatio);
  const text = [comparison, verdict].filter(Boolean).join(", ") || format(value);
  const compared = against === "peer" ? "the fastest peer" : (name ?? "");
  return [{ figure, met, byCpu, text, page, compared, value: format(value) }];
}

/** The cost of one call: processor time under load, and otherwise the time that it took. */
const cost = (figures) => figures.cpu ?? figures.time;

/** How many times the floor's cost Cuecard's is. */
export const gap = ({ figures: { cuecard, floor } }) => (cuecard && floor ? cost(cuecard) / cost(floor) : 0);

// Caches and the garbage collector bend even the floor's line, so its growth counts when it exceeds the input's.
function judgeGrowth({ row, figures }, earlier) {
  const before = earlier.find((result) => result.row.name === row.grows.from && result.row.work.era === row.work.era);
  if (!before || !figures.cuecard || !figures.floor) return [];
  const [ours, floor] = ["cuecard", "floor"].map((server) => cost(figures[server]) / cost(before.figures[server]));
  const met = ours <= 1.25 * Math.max(row.grows.by, floor);
  const growth = `${rounded(ours)}× the cost (floor ${rounded(floor)}×) for ${rounded(row.grows.by)}× the input`;
  return [{ figure: mainFigure(figures), met, text: `${growth}: ${met ? "met" : "missed"}` }];
}

/** The row's targets, then its ratios to the floor and the best peer where it has no target for them. */
export function verdicts({ row, figures }, earlier) {
  const figure = mainFigure(figures);
  const covers = (against) => (target) =>
    target.figure === figure && (SERVERS[target.against]?.peer ? "peer" : target.against) === against;
  const others = ["peer", "floor"].filter((against) => !row.targets.some(covers(against)));
  return [
    ...[...row.targets, ...others.map((against) => ({ figure, against }))].flatMap((target) => judge(target, figures)),
    ...(row.grows ? judgeGrowth({ row, figures }, earlier) : []),
  ];
}
