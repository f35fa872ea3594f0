import { fileURLToPath } from "node:url";

/** What the servers run on. `bench/package.json` pins both, so the figures do not follow this machine's Node. */
const binary = (path) => fileURLToPath(new URL(`../node_modules/${path}`, import.meta.url));
export const RUNTIMES = {
  node: binary(`node-linux-${process.arch}/bin/node`),
  bun: binary(`@oven/bun-linux-${process.arch === "x64" ? "x64" : "aarch64"}/bin/bun`),
};

const ALL = ["listen", "express", "fetch", "stdio"];

/** Peers list the interfaces that they are set up for, and the eras if they lack one. */
export const SERVERS = {
  cuecard: { title: "Cuecard" },
  plain: { title: "Cuecard without it", module: "cuecard" },
  floor: { title: "Floor" },
  "floor-zod": { title: "Floor with Zod" },
  tmcp: { title: "tmcp", peer: ALL },
  "tmcp-valibot": { title: "tmcp on Valibot", peer: ALL, otherSchemas: true },
  sdk1: { title: "SDK 1", peer: ALL, eras: ["handshake"] },
  sdk2: { title: "SDK 2", peer: ALL },
  "mcp-use": { title: "mcp-use", peer: ["listen", "express", "fetch"] },
  "http-backend": { title: "git http-backend", isRival: true },
  rulesync: { title: "rulesync" },
};

/** Those that the targets count: they have the same schemas as Cuecard. */
export const PEERS = Object.keys(SERVERS).filter((name) => SERVERS[name].peer && !SERVERS[name].otherSchemas);
