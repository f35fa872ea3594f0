// What a client reads of the wire, beyond the types that the server writes with.
import type {
  CallToolResult,
  ContentBlock,
  GetPromptResult,
  PromptListing,
  ReadResourceResult,
  ResourceListing,
  ResourceTemplateListing,
  ToolListing,
} from "../../../src/framework/protocol/types.js";
import type { ArgumentIssue } from "../../../src/framework/schema/faults.js";
import type { JsonSchema } from "../../../src/framework/schema/json-schema.js";

/** An entry of any of the four lists. */
export type Listing = PromptListing & Partial<ToolListing & ResourceListing & ResourceTemplateListing>;

/** A prompt's message, or any other result drawn like one. */
export interface Message {
  role: string;
  content: ContentBlock;
}

export interface SamplingParams {
  messages: { role: string; content: ContentBlock | ContentBlock[] }[];
  systemPrompt?: string;
}

export type InputRequest =
  | { method: "elicitation/create"; params: { message: string; requestedSchema?: JsonSchema; url?: string } }
  | { method: "sampling/createMessage"; params: SamplingParams }
  | { method: "roots/list" };

/** The result of a get, a call or a read, or the questions that come first. */
export type CallResult = Partial<GetPromptResult & CallToolResult & ReadResourceResult> & {
  resultType?: string;
  inputRequests?: Record<string, InputRequest>;
  requestState?: string;
};

export interface RpcError {
  code: number;
  message: string;
  data?: { errorId?: string; issues?: ArgumentIssue[]; retryAfterMs?: number };
}

export interface Notification {
  method: string;
  params?: { level?: string; data?: unknown; progress?: number; total?: number; message?: string };
}

export interface Reply<Result> {
  result?: Result;
  error?: RpcError;
}
