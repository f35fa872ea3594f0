// A tool with an app: `cuecard serve examples/app/server.js`. A host with MCP Apps draws the poll in the chat.

import { readFileSync } from "node:fs";
import { MCPServer } from "cuecard";
import { z } from "zod";

const votes = { pizza: 0, ramen: 0, salad: 0 };
const server = new MCPServer({ name: "lunch", version: "1.0.0" });

server.tool(
  {
    name: "poll",
    description: "Shows the lunch poll, and can cast a vote",
    schema: z.object({ vote: z.enum(Object.keys(votes)).optional() }),
    app: { uri: "ui://lunch/poll", html: readFileSync(new URL("poll.html", import.meta.url), "utf8") },
  },
  ({ vote }) => {
    if (vote) votes[vote]++;
    return { votes };
  },
);

export default server;
