import type {
  CallToolResult,
  CompleteResult,
  GetPromptResult,
  ListResult,
  LooseObject,
  PromptListing,
  ReadResourceResult,
  ResourceListing,
  ResourceTemplateListing,
  ToolListing,
} from "../protocol/types.js";
import type { MaybePromise } from "../support/maybe-promise.js";
import type { Context } from "./context.js";

interface KnownResults {
  "prompts/get": GetPromptResult;
  "prompts/list": ListResult<"prompts", PromptListing>;
  "tools/call": CallToolResult;
  "tools/list": ListResult<"tools", ToolListing>;
  "resources/read": ReadResourceResult;
  "resources/list": ListResult<"resources", ResourceListing>;
  "resources/templates/list": ListResult<"resourceTemplates", ResourceTemplateListing>;
  "completion/complete": CompleteResult;
}

export type MethodName = keyof KnownResults | (string & {});

export type ResultOf<Name extends string> = Name extends keyof KnownResults ? KnownResults[Name] : LooseObject;

export interface MiddlewareCall<HasOAuth extends boolean = boolean> {
  readonly method: string;
  /** Not yet decoded or validated. What the middleware leaves here is what the handler gets. */
  params: LooseObject;
  readonly ctx: Context<HasOAuth>;
}

/**
 * Wraps a call. It gives the result of `next()`, a changed one, or its own.
 *
 * @example server.use(async ({ method }, next) => { console.error(method); return next(); });
 */
export type Middleware<Outcome = LooseObject, HasOAuth extends boolean = boolean> = {
  wrap(call: MiddlewareCall<HasOAuth>, next: () => Promise<Outcome>): MaybePromise<Outcome>;
}["wrap"];
