import { onPage, timesPeer } from "./rows.js";

const LIBRARY = { items: 1000, teams: 50 };
const beside = { work: LIBRARY, eras: [undefined], servers: ["cuecard", "http-backend"] };

export const marketplace = [
  {
    name: "A host's check for updates, with no change",
    driver: "marketplaceCheck",
    ...beside,
    targets: [onPage(timesPeer(10, "http-backend"))],
  },
  {
    name: "A clone of 1,000 items",
    driver: "marketplaceClone",
    ...beside,
    targets: [onPage({ figure: "time", against: "http-backend", most: 1 })],
  },
  {
    name: "A release reaches 1,000 people in 50 audiences",
    driver: "marketplaceCrowd",
    work: { ...LIBRARY, callers: 1000, visible: true },
    eras: [undefined],
    servers: ["cuecard"],
    targets: [
      onPage({ figure: "time", most: 60_000 }),
      onPage({ figure: "peak", most: 512 }),
      { figure: "slowestGet" },
    ],
  },
];
