// The server that the conformance suite tests, on PORT. With REDIS_URL and CUECARD_SECRET it is one of several replicas.

import { fileURLToPath } from "node:url";
import { MCPServer } from "cuecard";
import { loadPrompts } from "cuecard/files";
import { addAsking } from "./asking.js";
import { addPrompts, addResources } from "./prompts-and-resources.js";
import { addTasks } from "./tasks.js";
import { addTools } from "./tools.js";

const { REDIS_URL: url, CUECARD_SECRET: secret } = process.env;
const cluster = url ? (await import("cuecard/redis")).redis({ url }) : undefined;
const server = new MCPServer({ name: "cuecard-conformance", version: "1.0.0", secret, cluster });

for (const add of [addTools, addAsking, addTasks, addPrompts, addResources]) add(server);

await loadPrompts(server, fileURLToPath(new URL("skills", import.meta.url)));

console.log((await server.listen()).url);
