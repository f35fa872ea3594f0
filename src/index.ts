export type { AuthInfo, LocalCaller, UserInfo } from "./framework/access/caller.js";
export type { AccessRules } from "./framework/access/rule.js";
export type { Cluster } from "./framework/cluster/cluster.js";
export {
  array,
  audio,
  type Binary,
  binary,
  type ContentResult,
  css,
  error,
  html,
  image,
  javascript,
  markdown,
  mix,
  object,
  resource,
  resourceLink,
  type TypedCallToolResult,
  text,
  xml,
} from "./framework/content/helpers.js";
export { assistant, type Content, codeBlock, user } from "./framework/content/messages.js";
export type { Limits } from "./framework/core/settings.js";
export type { Tracer } from "./framework/core/telemetry/opentelemetry.js";
export type { AppDefinition } from "./framework/definitions/app.js";
export {
  type Completable,
  type Completer,
  type CompletionContext,
  completable,
} from "./framework/definitions/completer.js";
export {
  type ClientCapabilityChecker,
  Context,
  type ElicitResult,
  Meta,
  type SamplingRequest,
} from "./framework/definitions/context.js";
export type { InputDefinition, Schema } from "./framework/definitions/infer.js";
export type { SourceLocation } from "./framework/definitions/item.js";
export type { Middleware, MiddlewareCall } from "./framework/definitions/middleware.js";
export type {
  EnhancedPromptContext,
  InferPromptInput,
  PromptCallback,
  PromptDefinition,
  PromptDefinitionWithoutCallback,
  PromptOutput,
  PromptResult,
} from "./framework/definitions/prompt.js";
export type {
  ResourceCallback,
  ResourceDefinition,
  ResourceOutput,
  ResourceTemplateCallback,
  ResourceTemplateDefinition,
} from "./framework/definitions/resource.js";
export type { ToolCallback, ToolDefinition, ToolOutput } from "./framework/definitions/tool.js";
export type { MountCommand, MountOptions, MountTarget } from "./framework/mount/options.js";
export type { OAuthOptions } from "./framework/oauth/options.js";
export { PromptArgument } from "./framework/prompts/builder/argument.js";
export { Prompt } from "./framework/prompts/builder/prompt.js";
export { ErrorCode, MCPError } from "./framework/protocol/errors.js";
export type * from "./framework/protocol/types.js";
export type { ArgumentIssue } from "./framework/schema/faults.js";
export type { Extension } from "./framework/server/extensions.js";
export type { InspectedItem, Inventory } from "./framework/server/inventory.js";
export { MCPServer } from "./framework/server/mcp-server.js";
export type { ServerOptions } from "./framework/server/options.js";
export type { ClientConnection, Server } from "./framework/server/server.js";
export type { Lifetime, ProvideOptions, ServiceScope } from "./framework/services/container.js";
export { type Token, token } from "./framework/services/token.js";
export type { Logger } from "./framework/support/logger.js";
export { closestName } from "./framework/support/text.js";
export type { Listening } from "./framework/transport/http/address.js";
