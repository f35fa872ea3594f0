import { completable, MCPServer } from "mcp-use";
import { library, SERVER_INFO, suggest } from "../work/library.js";
import { reviewSchema } from "../work/schema.js";
import { throughHono } from "./listen.js";

/** `proxy()` takes any connection of this shape. This one is the official client that mcp-use brings, with nothing around it. */
async function connectTo(url) {
  const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const client = new Client(SERVER_INFO, { versionNegotiation: { mode: "auto" } });
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  return {
    info: { server: { name: "other" } },
    supports: (capability) => capability === "prompts",
    listTools: async () => (await client.listTools()).tools,
    callTool: (name, args, options) => client.callTool({ name, arguments: args }, options),
    readResource: (uri, options) => client.readResource({ uri }, options),
    listPrompts: () => client.listPrompts(),
    getPrompt: (name, args) => client.getPrompt({ name, arguments: args }),
  };
}

export async function create(work) {
  const { prompts, tools, resources, templates, values, getPrompt, callTool, read } = library(work);
  const server = new MCPServer({ ...SERVER_INFO, logging: { enabled: false }, skills: false });
  const completing = (field) => completable(field, (typed) => suggest(values, typed).values);
  if (work.mounted) await server.proxy(await connectTo(work.mounted));
  else for (const prompt of prompts) server.prompt({ ...prompt, schema: reviewSchema(completing) }, getPrompt);
  for (const tool of tools) server.tool({ ...tool, inputSchema: reviewSchema() }, callTool);
  for (const resource of resources) server.resource(resource, () => read(resource.uri, resource.name));
  for (const template of templates) server.resourceTemplate(template, (uri, { topic }) => read(`${uri}`, topic));
  return throughHono(server.fetch);
}
