import { MCPError } from "../protocol/errors.js";
import type {
  CallToolResult,
  CompleteResult,
  GetPromptResult,
  InputRequest,
  JsonObject,
  ListResult,
  LooseObject,
  PromptListing,
  ReadResourceResult,
  ResourceListing,
  ResourceTemplateListing,
  ToolListing,
} from "../protocol/types.js";
import { MetaKey } from "../protocol/versions.js";

const MOST_ROUNDS = 100;
const MOST_LISTED = 100_000;

/** MCP's methods, over any transport. Results come without their envelope. A protocol error rejects with `MCPError`. */
export abstract class McpClient {
  /** Sends one request, and gives the JSON-RPC response. Several may be under way at once. */
  protected abstract send(method: string, params: JsonObject): Promise<LooseObject>;

  /** Answers one of the server's questions. */
  protected abstract answer(question: InputRequest): unknown;

  abstract close(): void | Promise<void>;

  listPrompts(): Promise<ListResult<"prompts", PromptListing>> {
    return this.listAll("prompts/list", "prompts");
  }

  listTools(): Promise<ListResult<"tools", ToolListing>> {
    return this.listAll("tools/list", "tools");
  }

  listResources(): Promise<ListResult<"resources", ResourceListing>> {
    return this.listAll("resources/list", "resources");
  }

  listResourceTemplates(): Promise<ListResult<"resourceTemplates", ResourceTemplateListing>> {
    return this.listAll("resources/templates/list", "resourceTemplates");
  }

  getPrompt(name: string, args?: JsonObject): Promise<GetPromptResult> {
    return this.request("prompts/get", { name, arguments: args });
  }

  callTool(name: string, args?: JsonObject): Promise<CallToolResult> {
    return this.request("tools/call", { name, arguments: args });
  }

  readResource(uri: string): Promise<ReadResourceResult> {
    return this.request("resources/read", { uri });
  }

  /** Completes an argument of a prompt, or with `{ uriTemplate }`, a variable of a resource template. */
  complete(
    target: string | { uriTemplate: string },
    argument: string,
    typed = "",
    otherArguments?: Record<string, string>,
  ): Promise<CompleteResult> {
    const ref =
      typeof target === "string"
        ? { type: "ref/prompt", name: target }
        : { type: "ref/resource", uri: target.uriTemplate };
    const context = { arguments: otherArguments };
    return this.request("completion/complete", { ref, argument: { name: argument, value: typed }, context });
  }

  /** Any method. Questions are answered, and the request sent again, until there is a result. */
  async request<Result = LooseObject>(method: string, params: JsonObject = {}): Promise<Result> {
    let retry: JsonObject | undefined;
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const { result, error } = await this.send(method, retry ? { ...params, ...retry } : params);
      if (error) throw new MCPError(error.code, error.message, error.data);
      if (result.resultType !== "input_required") return withoutEnvelope(result) as Result;

      const inputResponses: JsonObject = {};
      for (const [key, question] of Object.entries<InputRequest>(result.inputRequests ?? {})) {
        inputResponses[key] = await this.answer(question);
      }
      retry = { inputResponses, requestState: result.requestState };
    }
    throw new Error(`${method} still had questions after ${MOST_ROUNDS} rounds`);
  }

  /** Every page of a list, as one result. */
  async listAll<Field extends string, Listing>(method: string, field: Field): Promise<ListResult<Field, Listing>> {
    const listed: unknown[] = [];
    const cursors = new Set<unknown>();
    for (let cursor: unknown; ; ) {
      const { nextCursor, ...page } = await this.request(method, { cursor });
      if (!Array.isArray(page[field])) throw new Error(`The answer to ${method} has no list '${field}'.`);
      for (const listing of page[field]) listed.push(listing);
      if (nextCursor === undefined || nextCursor === null) return { ...page, [field]: listed } as never;
      if (cursors.has(nextCursor) || Math.max(cursors.size, listed.length) > MOST_LISTED) {
        throw new Error(`The pages of ${method} do not end.`);
      }
      cursor = nextCursor;
      cursors.add(cursor);
    }
  }
}

export function withoutEnvelope({ resultType: _, _meta, ...result }: LooseObject): LooseObject {
  const { [MetaKey.serverInfo]: _serverInfo, ...own } = _meta ?? {};
  return Object.keys(own).length > 0 ? { ...result, _meta: own } : result;
}
