import { resolve } from "node:path";
import { onPage, withinFloor } from "./rows.js";

const { BENCH_LIBRARY } = process.env;

const row = (title, work, targets) => ({
  name: `From serve to its first list, ${title}`,
  driver: "firstList",
  work,
  eras: ["handshake"],
  servers: ["cuecard", "floor"],
  targets,
});

export const start = [
  row("the starter library", {}, [onPage(withinFloor("time", 2.5)), withinFloor("peak")]),
  ...(BENCH_LIBRARY
    ? [
        row("a library of real files", { folder: resolve(BENCH_LIBRARY) }, [
          onPage(withinFloor("time", 5)),
          onPage(withinFloor("peak", 2)),
        ]),
      ]
    : []),
];
