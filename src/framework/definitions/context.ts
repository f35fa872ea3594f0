// What handlers, completers and middleware are given. `core/call-context.ts` implements it.

import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { HonoRequest } from "hono/request";
import type { AuthInfo } from "../access/caller.js";
import type { AccessRules } from "../access/rule.js";
import type {
  ClientCapabilities,
  GetPromptResult,
  Implementation,
  JsonObject,
  LogLevel,
  LooseObject,
  PromptMessage,
  ReadResourceResult,
  Root,
  SamplingMessage,
  SamplingResult,
} from "../protocol/types.js";
import { type Token, token } from "../services/token.js";
import type { MaybePromise } from "../support/maybe-promise.js";

/** What the client says of itself. Use it to fit an answer, never to grant access. */
export interface ClientCapabilityChecker {
  /** @example ctx.client.can("elicitation") */
  can(capability: string): boolean;
  capabilities(): ClientCapabilities;
  info(): Partial<Implementation>;
  /** The client's settings for an extension, if it has the extension. */
  extension(id: string): LooseObject | undefined;
}

export type ElicitResult<Content> =
  { action: "accept"; content: Content } | { action: "decline" | "cancel"; content?: undefined };

export interface SamplingRequest extends JsonObject {
  messages: readonly (SamplingMessage | PromptMessage)[];
  maxTokens: number;
  systemPrompt?: string;
  temperature?: number;
}

/** What is left of a value that has been JSON: a `Date` is a string, and a `Map` or a `Set` is lost. */
export type ThroughJson<T> = T extends { toJSON(): infer Json }
  ? Json
  : T extends ReadonlyMap<unknown, unknown> | ReadonlySet<unknown>
    ? unknown
    : T extends object
      ? { [Key in keyof T]: ThroughJson<T[Key]> }
      : T;

/** The request's `_meta`. */
export type Meta = JsonObject;

export interface Context<HasOAuth extends boolean = boolean> {
  readonly auth: HasOAuth extends true ? AuthInfo : AuthInfo | undefined;
  /** The HTTP request. On other transports it is an empty one. */
  readonly req: HonoRequest;
  readonly client: ClientCapabilityChecker;
  readonly meta: Meta;
  /** Aborts when the client cancels, or when the call or `close()` runs out of time. */
  readonly signal: AbortSignal;
  resolve<T>(token: Token<T>): Promise<T>;
  /** Whether the caller passes a rule: the check that guards prompts, tools and resources. */
  allows(rules: AccessRules): boolean;
  /** Reaches a client that asked for progress. A value that does not rise is not sent. */
  progress(progress: number, total?: number, message?: string): void;
  /** Reaches a client that asked for this level. */
  log(level: LogLevel, data: unknown, logger?: string): void;
  /** Renders another prompt, as the same caller. */
  prompt(name: string, args?: JsonObject): Promise<GetPromptResult>;
  /** Reads a resource, as the same caller. */
  readResource(uri: string): Promise<ReadResourceResult>;

  /**
   * Asks the user, with a form or by sending them to a URL. The handler stops here, and runs again from the top once
   * there is an answer.
   *
   * @example const { action, content } = await ctx.elicit("why", { message: "Why?", schema: z.object({ reason: z.string() }) });
   */
  elicit<Content>(
    key: string,
    form: { message: string; schema: StandardSchemaV1<unknown, Content> },
  ): Promise<ElicitResult<Content>>;
  elicit(key: string, form: { message: string; schema: JsonObject }): Promise<ElicitResult<LooseObject>>;
  elicit(key: string, page: { message: string; url: string }): Promise<ElicitResult<undefined>>;
  /** Asks the host's model. */
  sample(key: string, request: SamplingRequest): Promise<SamplingResult>;
  /** Asks which folders the host has open. */
  listRoots(key?: string): Promise<Root[]>;
  /** Computes a value once, however often the handler runs. The value must survive JSON. */
  memo<T>(key: string, compute: () => MaybePromise<T>): Promise<ThroughJson<T>>;
  /** Like `memo`, for effects: it also holds when the client sends a round again. */
  once<T>(key: string, act: () => MaybePromise<T>): Promise<ThroughJson<T>>;
  /** Acts only after the handler has given its final result, and not if that is an error. */
  onCommit(act: () => unknown): void;
}

/** The token of the call's `ctx`. */
export const Context: Token<Context> = token("Context");

/** The token of the request's `_meta`. */
export const Meta: Token<Meta> = token("Meta");
