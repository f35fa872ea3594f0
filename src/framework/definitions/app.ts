// MCP Apps: a tool names a `ui://` resource, and the host shows that page in a sandbox.

import { refuseUnknownKeys } from "../support/keys.js";
import type { Definition } from "./item.js";
import { buildResource, type ResourceItem } from "./resource.js";

export interface AppDefinition {
  /** Such as `ui://team/board`. Hosts may keep a page by its URI. */
  uri: string;
  /** A whole HTML document. */
  html: string;
  /** The origins that the page may reach. Default: none. */
  csp?: Partial<Record<(typeof CSP_KEYS)[number], string[]>>;
}

const MIME_TYPE = "text/html;profile=mcp-app";
const CSP_KEYS = ["connectDomains", "resourceDomains", "frameDomains", "baseUriDomains"] as const;

/** The page as a resource, under its tool's rule. Hosts find it through the tool, so it is not listed. */
export function buildApp(app: AppDefinition, { name, roles, permissions, source }: Definition): ResourceItem {
  refuseUnknownKeys(app, ["uri", "html", "csp"]);
  const { uri, html, csp } = app;
  if (typeof uri !== "string" || !uri.startsWith("ui://")) throw new TypeError("app.uri must begin with ui://");
  if (typeof html !== "string") throw new TypeError("app.html must be a string");
  if (csp) refuseUnknownKeys(csp, CSP_KEYS);
  const page = { uri, mimeType: MIME_TYPE, text: html, _meta: csp && { ui: { csp } } };
  const definition = { name, uri, mimeType: MIME_TYPE, listed: false, roles, permissions, source };
  return buildResource(definition, () => ({ contents: [page] }));
}

/** Names the page in the tool's `_meta.ui`, beside whatever the program has put there, such as `visibility`. */
export function withAppUri(tool: Definition & { app?: AppDefinition }): Definition {
  if (!tool.app) return tool;
  const ui = { ...(tool._meta?.ui as object | undefined), resourceUri: tool.app.uri };
  return { ...tool, _meta: { ...tool._meta, ui } };
}
