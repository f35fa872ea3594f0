// What the routes under /dev tell the page: only that which MCP itself does not carry.

import type { JsonSchema } from "../../../framework/schema/json-schema.js";
import type { Card, ComponentText } from "../../catalogue/contract.js";

/** Those that MCP lists. */
export type ListKind = "prompts" | "tools" | "resources" | "resourceTemplates";
export type Kind = ListKind | ComponentText["kind"];

/** The components that a caller sees. */
export type Components = (Card & { kind: Kind })[];

export interface Rule {
  roles?: readonly string[];
  permissions?: readonly string[];
}

export interface Place {
  /** Relative to the working directory, where it lies inside it. */
  file: string;
  line?: number;
}

/** As editors and terminals take it. */
export function placeText({ file, line }: Place): string {
  return line ? `${file}:${line}` : file;
}

export interface Failure {
  message: string;
  stack?: string;
  place?: Place;
}

export interface ModuleFailure extends Failure {
  /** It threw while it loaded, is still loading, or threw later where nothing caught it. */
  stage: "loading" | "waiting" | "running";
}

export interface Problem extends Place {
  id: string;
  severity: "error" | "warning";
  message: string;
  /** For a fault in a partial or an attachment, the file of the prompt that met it. */
  usedBy?: string;
  /** Whether it is the status's `failure`. */
  isFailure?: boolean;
}

export interface Status {
  target: string;
  kind: "folder" | "module";
  /** Whether any version has loaded. */
  loaded: boolean;
  failure?: ModuleFailure;
  /** A caller must meet each of an item's rules. */
  restricted: { kind: Kind; key: string; rules: Rule[] }[];
}

export interface Detail {
  /** Changes with each save that is served, and with each start of the command. A handler cannot change it. */
  revision: string;
  inputSchema?: JsonSchema;
  component?: ComponentText;
  plugin?: string;
  /** Also for an item that has gone, if the page has shown it before. */
  source?: Place;
}

/** The file of each item, by `KIND:KEY`. */
export type Paths = Record<string, string | undefined>;

export interface HostSetting {
  host: string;
  where: string;
  text: string;
}

export interface Connections {
  dev: HostSetting[];
  stdio: HostSetting[];
}
