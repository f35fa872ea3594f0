/** The stateless revision: every request says who sends it. */
export const MODERN_VERSION = "2026-07-28";

export const NEWEST_HANDSHAKE_VERSION = "2025-11-25";

/** The revisions that begin with `initialize`. */
export const HANDSHAKE_VERSIONS: readonly string[] = [
  NEWEST_HANDSHAKE_VERSION,
  "2025-06-18",
  "2025-03-26",
  "2024-11-05",
];

export const SUPPORTED_VERSIONS: readonly string[] = [MODERN_VERSION, ...HANDSHAKE_VERSIONS];

export const SKILLS_EXTENSION = "io.modelcontextprotocol/skills";
export const TASKS_EXTENSION = "io.modelcontextprotocol/tasks";
export const APPS_EXTENSION = "io.modelcontextprotocol/ui";

/** The reserved keys of `_meta`. */
export const MetaKey = {
  version: "io.modelcontextprotocol/protocolVersion",
  clientInfo: "io.modelcontextprotocol/clientInfo",
  capabilities: "io.modelcontextprotocol/clientCapabilities",
  logLevel: "io.modelcontextprotocol/logLevel",
  serverInfo: "io.modelcontextprotocol/serverInfo",
  subscriptionId: "io.modelcontextprotocol/subscriptionId",
} as const;

/** Cuecard's own keys of `_meta`. */
export const OwnMetaKey = {
  version: "cuecard/version",
  issues: "cuecard/issues",
  owner: "cuecard/owner",
  tags: "cuecard/tags",
} as const;
