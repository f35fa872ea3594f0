// What goes over the wire, after the specification's schema.ts.
// Optional members take `undefined`, so that the official SDK's results fit under `exactOptionalPropertyTypes`.

export type JsonObject = Record<string, unknown>;

/** An object whose members the types cannot know, and which user code may read without casts. */
// biome-ignore lint/suspicious/noExplicitAny: `unknown` would put a cast in every untyped handler
export type LooseObject = Record<string, any>;

export type RequestId = string | number;
export type Role = "user" | "assistant";

export interface Icon {
  src: string;
  mimeType?: string | undefined;
  sizes?: readonly string[] | undefined;
  theme?: "light" | "dark" | undefined;
}

/** What every listed thing may say of itself. */
export interface Described {
  name: string;
  title?: string | undefined;
  description?: string | undefined;
  icons?: readonly Icon[] | undefined;
  _meta?: JsonObject | undefined;
}

export interface Implementation extends Omit<Described, "_meta"> {
  version: string;
  websiteUrl?: string | undefined;
}

export interface Annotations {
  audience?: Role[] | undefined;
  priority?: number | undefined;
  lastModified?: string | undefined;
}

interface Annotated {
  annotations?: Annotations | undefined;
  _meta?: JsonObject | undefined;
}

export type ResourceContents = { uri: string; mimeType?: string | undefined; _meta?: JsonObject | undefined } & (
  | { text: string }
  | { blob: string }
);

export interface TextContent extends Annotated {
  type: "text";
  text: string;
}

export interface MediaContent extends Annotated {
  type: "image" | "audio";
  data: string;
  mimeType: string;
}

export interface EmbeddedResource extends Annotated {
  type: "resource";
  resource: ResourceContents;
}

export interface ResourceLink extends ResourceListing {
  type: "resource_link";
}

export type ContentBlock = TextContent | MediaContent | EmbeddedResource | ResourceLink;

export interface PromptMessage {
  role: Role;
  content: ContentBlock;
}

export interface ArgumentListing {
  name: string;
  title?: string | undefined;
  description?: string | undefined;
  required?: boolean | undefined;
}

export interface PromptListing extends Described {
  arguments?: ArgumentListing[] | undefined;
}

export interface ToolAnnotations {
  title?: string | undefined;
  readOnlyHint?: boolean | undefined;
  destructiveHint?: boolean | undefined;
  idempotentHint?: boolean | undefined;
  openWorldHint?: boolean | undefined;
}

export interface ToolListing extends Described {
  inputSchema: JsonObject;
  outputSchema?: JsonObject | undefined;
  annotations?: ToolAnnotations | undefined;
}

export interface ResourceListing extends Described {
  uri: string;
  mimeType?: string | undefined;
  size?: number | undefined;
  annotations?: Annotations | undefined;
}

export interface ResourceTemplateListing extends Described {
  uriTemplate: string;
  mimeType?: string | undefined;
  annotations?: Annotations | undefined;
}

export type CacheHints = { ttlMs?: number | undefined; cacheScope?: "public" | "private" | undefined };

export type ListResult<Field extends string, Listing> = Record<Field, Listing[]> &
  CacheHints & { nextCursor?: string | undefined };

export type GetPromptResult = {
  messages: PromptMessage[];
  description?: string | undefined;
  _meta?: JsonObject | undefined;
};

export type CallToolResult = {
  content: ContentBlock[];
  structuredContent?: unknown | undefined;
  isError?: boolean | undefined;
  _meta?: JsonObject | undefined;
};

export type ReadResourceResult = { contents: ResourceContents[]; _meta?: JsonObject | undefined } & CacheHints;

export type CompleteResult = {
  completion: { values: string[]; total?: number | undefined; hasMore?: boolean | undefined };
};

export interface ClientCapabilities {
  elicitation?: { form?: object; url?: object };
  sampling?: { context?: object; tools?: object };
  roots?: object;
  extensions?: Record<string, LooseObject>;
  [name: string]: unknown;
}

/** A question for the client. */
export interface InputRequest {
  method: "elicitation/create" | "sampling/createMessage" | "roots/list";
  params: JsonObject;
}

export type SamplingContent = TextContent | MediaContent | ({ type: "tool_use" | "tool_result" } & JsonObject);

export interface SamplingMessage {
  role: Role;
  content: SamplingContent | SamplingContent[];
}

export interface SamplingResult extends SamplingMessage {
  model: string;
  stopReason?: string;
}

export interface Root {
  uri: string;
  name?: string;
}

/** From least to most severe. */
export const LOG_LEVELS = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"] as const;

export type LogLevel = (typeof LOG_LEVELS)[number];
