import type { Host } from "../host.js";

export const claudeDesktop: Host = {
  id: "claude-desktop",
  title: "Claude Desktop",
  clientNames: ["claude-ai"],
  quirks: {},
  setting: (name, server) =>
    "url" in server
      ? {
          where: server.headers
            ? "Settings > Connectors > Add custom connector. It signs in with OAuth, and has no place for a key"
            : "Settings > Connectors > Add custom connector. It must be a public URL; use stdio for a local server",
          text: server.url,
        }
      : {
          where: "claude_desktop_config.json (Settings > Developer > Edit Config)",
          json: { mcpServers: { [name]: server } },
        },
};
