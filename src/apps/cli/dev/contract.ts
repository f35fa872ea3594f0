// What the routes under /dev tell the page: only that which MCP itself does not carry.

import type { AccessRules } from "../../../framework/access/rule.js";
import type { JsonSchema } from "../../../framework/schema/json-schema.js";
import type { Card, ComponentText } from "../../catalogue/contract.js";

/** Those that MCP lists. */
export type ShownListKind = "prompts" | "tools" | "resources" | "resourceTemplates";
export type ShownKind = ShownListKind | ComponentText["kind"];

/** The components that a caller sees. */
export type Components = (Card & { kind: ShownKind })[];

export interface SourcePlace {
  /** Relative to the working directory, where it lies inside it. */
  file: string;
  line?: number;
}

/** As editors and terminals take it. */
export function placeText({ file, line }: SourcePlace): string {
  return line ? `${file}:${line}` : file;
}

export interface ShownError {
  message: string;
  stack?: string;
  place?: SourcePlace;
}

export interface ModuleFailure extends ShownError {
  /** It threw while it loaded, is still loading, or threw later where nothing caught it. */
  stage: "loading" | "waiting" | "running";
}

export interface ShownProblem extends SourcePlace {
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
  restricted: { kind: ShownKind; key: string; rules: AccessRules[] }[];
}

export interface Detail {
  /** Changes with each save that is served, and with each start of the command. A handler cannot change it. */
  revision: string;
  inputSchema?: JsonSchema;
  component?: ComponentText;
  plugin?: string;
  /** Also for an item that has gone, if the page has shown it before. */
  source?: SourcePlace;
}

/** The file of each item, by `KIND:KEY`. */
export type Paths = Record<string, string | undefined>;

/** The same as the framework's, whose file needs Node's types. */
export interface HostSetting {
  host: string;
  where: string;
  text: string;
}

export interface Connections {
  dev: HostSetting[];
  stdio: HostSetting[];
}
