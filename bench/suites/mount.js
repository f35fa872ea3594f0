import { onPage, timesPeer } from "./rows.js";

export const mount = [
  {
    name: "prompts/get through a mount, 20 prompts",
    driver: "mount",
    work: { call: "get", prompts: 20 },
    servers: ["cuecard", "mcp-use"],
    targets: [onPage(timesPeer(2, "mcp-use"))],
  },
];
