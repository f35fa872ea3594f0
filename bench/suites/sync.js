import { count, onPage } from "./rows.js";

const row = (name, work, servers, most) => ({
  name: `${name}, ${count(work.each)} commands, as many skills, and the other kinds`,
  driver: "sync",
  work,
  eras: [undefined],
  servers: ["cuecard", ...servers],
  targets: servers.includes("rulesync") ? [onPage({ figure: "time", against: "rulesync", most })] : [],
});

export const sync = [
  row("First sync", { each: 500 }, ["floor", "rulesync"], 1 / 4),
  row("No change", { each: 500, again: true }, ["rulesync"], 1 / 8),
  row("First sync from a server", { each: 500, remote: true }, ["floor"]),
  row("No change from a server", { each: 500, again: true, remote: true }, []),
  row("First sync", { each: 5000 }, ["floor"]),
  row("No change", { each: 5000, again: true }, []),
];
