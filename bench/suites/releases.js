import { count, keeps } from "./rows.js";

const followed = (prompts) => ({ prompts, files: "imported", long: true, git: true, pollMs: 20 });
const company = { prompts: 10_000, commits: 5000, channels: 20, people: 1000 };
const alone = { eras: ["modern"], servers: ["cuecard"] };

export const releases = [
  ...[1000, 10_000].map((prompts) => ({
    name: `From a commit to its get, ${count(prompts)} files`,
    driver: "release",
    work: followed(prompts),
    ...alone,
    targets: [{ figure: "time", most: 500, page: prompts === 10_000 }],
  })),
  {
    name: "prompts/get in a channel",
    work: { call: "get", prompts: 20, files: "imported", teams: 1, callers: 100 },
    feature: { git: true, pollMs: 30_000 },
    servers: ["cuecard", "plain"],
    targets: [keeps(0.95)],
  },
  {
    name: "One of a thousand releases, 200 files",
    driver: "manyReleases",
    work: followed(200),
    ...alone,
    // Well under what a release would cost if it were kept in memory, or left unpacked.
    targets: [
      { figure: "memoryGrowth", most: 32 },
      { figure: "diskGrowth", most: 4 },
    ],
  },
  {
    name: "A company's lists, in 20 channels",
    driver: "companyLists",
    work: company,
    ...alone,
    targets: [{ figure: "peak", most: 320, page: true }],
  },
  {
    name: "A company's slowest history, among 1,000 people's lists and searches",
    driver: "companyDay",
    work: company,
    ...alone,
    targets: [
      { figure: "time", most: 1000, page: true },
      { figure: "peak", most: 512, page: true },
    ],
  },
];
