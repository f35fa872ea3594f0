// A row has a `name`, the `work` that every server does, its `servers` and its `targets`. `feature` is work that
// `plain` goes without. A row runs in both eras unless it names its `eras`, and as a load unless it names a `driver`.
import { PEERS } from "../servers/index.js";
import { marketplace } from "./marketplace.js";
import { mount } from "./mount.js";
import { releases } from "./releases.js";
import { review } from "./review.js";
import { count, keeps, onPage, shareOfFloor, timesPeer, withinFloor } from "./rows.js";
import { start } from "./start.js";
import { sweep } from "./sweep.js";
import { sync } from "./sync.js";

const EVERYONE = ["cuecard", "floor", ...PEERS];
const FASTEST = ["cuecard", "floor", "tmcp", "sdk1"];
// Shown where the schema library decides the result.
const VALIBOT = "tmcp-valibot";
const WITH_AND_WITHOUT = ["cuecard", "plain"];
const GET = { call: "get", prompts: 20 };
const GET_TARGETS = [timesPeer(3), shareOfFloor(0.9)];
const LIST_TARGETS = [shareOfFloor(0.9)];
const SIZES = [1000, 10_000];

const prompts = [
  {
    name: "prompts/get, 20 prompts",
    work: GET,
    servers: EVERYONE,
    targets: GET_TARGETS.map(onPage),
    chart: true,
  },
  {
    name: "Under load, 20 prompts",
    work: GET,
    servers: ["cuecard", "floor-zod"],
    targets: [onPage({ figure: "peak", against: "floor-zod", most: 1.15 })],
  },
  {
    name: "prompts/get on Bun",
    work: { ...GET, runtime: "bun" },
    servers: ["cuecard", "floor", "tmcp"],
    targets: [timesPeer(2, "tmcp"), shareOfFloor(0.85)].map(onPage),
  },
  { name: "prompts/get, 1,000 prompts", work: { ...GET, prompts: 1000 }, servers: FASTEST, targets: GET_TARGETS },
  {
    name: "prompts/list, 20 prompts",
    work: { call: "list", prompts: 20 },
    servers: [...FASTEST, VALIBOT],
    targets: [...LIST_TARGETS.map(onPage), { figure: "rate", against: VALIBOT }],
  },
  {
    name: "completion/complete",
    work: { call: "complete", prompts: 20 },
    servers: FASTEST,
    targets: [timesPeer(2.5), shareOfFloor(0.8)],
  },
  {
    name: "prompts/get over stdio",
    work: { ...GET, via: "stdio" },
    servers: EVERYONE,
    targets: [timesPeer(1.7, "tmcp"), shareOfFloor(0.85)].map(onPage),
    chart: true,
  },
  {
    name: "First answer on stdio",
    driver: "firstAnswer",
    work: { ...GET, via: "stdio" },
    servers: [...EVERYONE, VALIBOT],
    targets: [
      { figure: "time", against: "peer", most: 1 },
      { figure: "time", against: VALIBOT },
    ],
  },
];

const tools = [
  { name: "tools/call, 20 tools", work: { call: "callTool", tools: 20 }, servers: FASTEST, targets: GET_TARGETS },
  { name: "tools/list, 20 tools", work: { call: "listTools", tools: 20 }, servers: FASTEST, targets: LIST_TARGETS },
  {
    name: "resources/read, 20 resources",
    work: { call: "read", resources: 20 },
    servers: FASTEST,
    targets: GET_TARGETS,
  },
];

const access = [
  ...[1, 1000].map((callers) => ({
    name: `prompts/get with a JWT and a role, ${count(callers)} ${callers === 1 ? "token" : "tokens"}`,
    work: { ...GET, callers },
    feature: { teams: 1 },
    servers: WITH_AND_WITHOUT,
    targets: [keeps(0.85)],
  })),
  {
    name: "Filtered list of 1,000 prompts, 20 role sets",
    work: { call: "list", prompts: 1000, callers: 20, heavy: true },
    feature: { teams: 20, visible: 950 },
    servers: WITH_AND_WITHOUT,
    targets: [keeps(0.7)],
  },
];

const hosts = [
  { title: "Claude Code", client: "claude-code", eras: ["modern"] },
  { title: "Gemini CLI", client: "gemini-cli-mcp-client", eras: ["handshake"] },
  { title: "opencode", client: "opencode", eras: ["handshake"] },
].flatMap(({ title, client, eras }) =>
  Object.entries({ "prompts/get": "typedGet", "prompts/list": "typedList" }).map(([method, call]) => ({
    name: `${method} for ${title}, 20 prompts`,
    work: { call, client, prompts: 20 },
    feature: { fitted: true },
    eras,
    servers: WITH_AND_WITHOUT,
    targets: [keeps(0.9)],
  })),
);

const DIALECTS = [
  { files: "imported", title: "imported", share: 0.9 },
  { files: "liquid", title: "Liquid", share: 0.7 },
];

const files = [
  ...DIALECTS.flatMap(({ files, title }) =>
    SIZES.map((prompts) => ({
      name: `Loading ${count(prompts)} ${title} files`,
      driver: "loadFolder",
      work: { prompts, files, long: true },
      eras: [undefined],
      servers: ["cuecard", "floor"],
      targets: [withinFloor("time", 2)],
    })),
  ),
  ...SIZES.map((prompts) => ({
    name: `From a save to its get, ${count(prompts)} files`,
    driver: "save",
    work: { prompts, files: "imported", long: true, watch: true },
    eras: ["modern"],
    servers: ["cuecard"],
    targets: [{ figure: "time", most: 200 }],
  })),
  ...DIALECTS.map(({ files, title, share }) => ({
    name: `prompts/get, ${title} file`,
    work: GET,
    feature: { files },
    servers: WITH_AND_WITHOUT,
    targets: [keeps(share)],
  })),
];

const playground = [
  ...[20, ...SIZES].map((prompts) => ({ title: `a folder of ${count(prompts)} files`, prompts, files: "imported" })),
  ...[20, 1000].map((prompts) => ({ title: `a TypeScript module of ${count(prompts)} prompts`, prompts })),
].map(({ title, ...work }) => ({
  name: `From a save to the page, ${title}`,
  driver: "playground",
  work,
  eras: [undefined],
  servers: ["cuecard"],
  targets: [{ figure: "time", most: 300 }],
}));

const catalogue = [
  { title: "The first page", driver: "catalogueFirstPage", most: 1000 },
  { title: "The slowest key of a search", driver: "catalogueSearch", most: 100 },
].flatMap(({ title, driver, most }) =>
  [20, 10_000].map((prompts) => ({
    name: `${title}, ${count(prompts)} files`,
    driver,
    work: { prompts, files: "liquid", long: true },
    eras: [undefined],
    servers: ["cuecard"],
    targets: [{ figure: "time", most }],
  })),
);

const cluster = [
  {
    name: "prompts/get with Redis set",
    work: GET,
    feature: { redis: true },
    servers: WITH_AND_WITHOUT,
    targets: [keeps(0.95)],
  },
  {
    name: "One notification to 10,000 open streams",
    driver: "streams",
    work: { prompts: 20, streams: 10_000 },
    servers: ["cuecard", "floor"],
    targets: [
      ...["time", "held", "perStream"].map((figure) => withinFloor(figure, 1.5)),
      ...["time", "perStream"].map((figure) => onPage({ figure })),
    ],
  },
];

const operations = [
  { title: "20 prompts", work: GET },
  { title: "1,000 prompts and 1,000 tokens", work: { ...GET, prompts: 1000, callers: 1000, teams: 1 } },
].map(({ title, work }) => ({
  name: `prompts/get with usage and metrics, ${title}`,
  work,
  feature: { usage: true },
  servers: WITH_AND_WITHOUT,
  targets: [keeps(0.92)],
}));

const large = [
  {
    name: "prompts/get, 64 KiB argument",
    work: { ...GET, bytes: 65_536, heavy: true },
    servers: ["cuecard", "floor", "tmcp"],
    targets: [onPage(shareOfFloor(0.9))],
  },
  {
    name: "prompts/list, 1,000 prompts",
    work: { call: "list", prompts: 1000, heavy: true },
    servers: ["cuecard", "floor", "tmcp", VALIBOT],
    targets: [timesPeer(100, "tmcp"), { figure: "rate", against: VALIBOT }],
  },
  { name: "prompts/get, fetch alone", work: { ...GET, via: "fetch" }, servers: FASTEST, targets: [timesPeer(2)] },
];

const TIMING = { processes: 3, seconds: 0.5, rounds: 5, warmup: 6 };

export const SUITES = {
  prompts: { rows: prompts, ...TIMING },
  tools: { rows: tools, ...TIMING },
  access: { rows: access, ...TIMING },
  hosts: { rows: hosts, ...TIMING },
  start: { rows: start, ...TIMING, rounds: 15 },
  files: { rows: files, ...TIMING, seconds: 0.7 },
  releases: { rows: releases, ...TIMING },
  sync: { rows: sync, ...TIMING },
  marketplace: { rows: marketplace, ...TIMING, seconds: 1 },
  review: { rows: review, ...TIMING },
  playground: { rows: playground, ...TIMING },
  catalogue: { rows: catalogue, ...TIMING },
  mount: { rows: mount, ...TIMING },
  cluster: { rows: cluster, ...TIMING },
  operations: { rows: operations, ...TIMING },
  large: { rows: large, ...TIMING },
  sweep: { rows: sweep, processes: 1, seconds: 0.3, rounds: 3, warmup: 2, ranked: true },
};
