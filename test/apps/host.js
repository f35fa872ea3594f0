// The least that a host does to show a tool's app, with the official client and the official bridge. It runs in a page.

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import {
  AppBridge,
  getToolUiResourceUri,
  PostMessageTransport,
  RESOURCE_MIME_TYPE,
} from "@modelcontextprotocol/ext-apps/app-bridge";

const info = { name: "host", version: "1" };
const capabilities = { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: [RESOURCE_MIME_TYPE] } } };
const mode = location.search === "?modern" ? { pin: "2026-07-28" } : "legacy";
const client = new Client(info, { capabilities, versionNegotiation: { mode } });
await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", location.href)));

const [tool] = (await client.listTools()).tools;
const [page] = (await client.readResource({ uri: getToolUiResourceUri(tool) })).contents;
if (page.mimeType !== RESOURCE_MIME_TYPE) throw new Error(`The page is ${page.mimeType}`);

const frame = document.createElement("iframe");
frame.sandbox = "allow-scripts";
// What the extension allows a page that names no origins.
frame.csp = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";
document.body.append(frame);

const bridge = new AppBridge(client, info, { serverTools: {} });
bridge.oninitialized = async () => {
  await bridge.sendToolInput({ arguments: {} });
  await bridge.sendToolResult(await client.callTool({ name: tool.name, arguments: {} }));
};
await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
frame.srcdoc = page.text;
