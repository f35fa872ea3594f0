import type {
  CallToolResult,
  ClientCapabilities,
  ClientConnection,
  GetPromptResult,
  InputRequest,
  JsonObject,
  LocalCaller,
  LooseObject,
  MCPServer,
  Root,
  SamplingRequest,
  SamplingResult,
} from "../../index.js";
import { Caller } from "../access/caller.js";
import { McpClient, withoutEnvelope } from "../client/client.js";
import { transcript } from "../content/transcript.js";
import { MCPError } from "../protocol/errors.js";
import { MetaKey, MODERN_VERSION, TASKS_EXTENSION } from "../protocol/versions.js";
import { refuseUnknownKeys } from "../support/keys.js";
import { sleep } from "../support/timers.js";

export interface ElicitQuestion {
  message: string;
  /** For a form. */
  requestedSchema?: LooseObject;
  /** For a page to open. */
  url?: string;
}

export interface ElicitAnswer {
  action: "accept" | "decline" | "cancel";
  content?: JsonObject;
}

export interface ConnectOptions {
  /** Who calls. Default: nobody known, whom every rule refuses. */
  as?: LocalCaller;
  /** Plays the user. Without it, the client says that it cannot show forms. */
  onElicit?(question: ElicitQuestion): ElicitAnswer | Promise<ElicitAnswer>;
  /** Plays the host's model. */
  onSample?(request: SamplingRequest): SamplingResult | Promise<SamplingResult>;
  roots?: Root[];
  /** Takes the tasks extension. `callTool` then follows a task to its end. */
  tasks?: boolean;
  /** Gets progress and log messages. */
  onNotification?(notification: { method: string; params: LooseObject }): void;
}

const POLL_MS = 5;

/** Speaks revision 2026-07-28, and gives results without their envelope. A protocol error rejects with `MCPError`. */
export class TestClient extends McpClient {
  readonly #server: MCPServer;
  readonly #options: ConnectOptions;
  readonly #connection: ClientConnection;
  readonly #meta: JsonObject;
  readonly #waiting = new Map<number, (response: LooseObject) => void>();
  #lastId = 0;

  constructor(server: MCPServer, options: ConnectOptions) {
    super();
    refuseUnknownKeys(options, ["as", "onElicit", "onSample", "roots", "tasks", "onNotification"]);
    const capabilities: ClientCapabilities = {
      elicitation: options.onElicit && { form: {}, url: {} },
      sampling: options.onSample && {},
      roots: options.roots && {},
      extensions: options.tasks ? { [TASKS_EXTENSION]: {} } : undefined,
    };
    this.#server = server;
    this.#options = options;
    this.#connection = server.connect((message) => this.#receive(JSON.parse(message)), { as: options.as });
    this.#meta = {
      [MetaKey.version]: MODERN_VERSION,
      [MetaKey.clientInfo]: { name: "cuecard-testing", version: "1" },
      [MetaKey.capabilities]: capabilities,
      ...(options.onNotification && { [MetaKey.logLevel]: "debug", progressToken: "progress" }),
    };
  }

  /** A server drops an argument that it does not know, so a test with a misspelt one would pass for the wrong reason. */
  override async getPrompt(name: string, args: JsonObject = {}): Promise<GetPromptResult> {
    const { as } = this.#options;
    const prompt = this.#server.internals.registry.viewFor(as && Caller.local(as)).find("prompt", name);
    const known = prompt?.item.input.fields.map((field) => field.name);
    if (known) refuseUnknownKeys(args, known, {}, "argument");
    return super.getPrompt(name, args);
  }

  /** The prompt as `cuecard get` prints it: one user text as it is, and anything more with its roles. */
  async getPromptText(name: string, args?: JsonObject): Promise<string> {
    return transcript((await this.getPrompt(name, args)).messages);
  }

  override async callTool(name: string, args?: JsonObject): Promise<CallToolResult> {
    const result = await this.request<CallToolResult & { taskId?: string }>("tools/call", { name, arguments: args });
    return result.taskId === undefined ? result : this.#follow(result.taskId);
  }

  close(): void {
    this.#connection.close();
  }

  protected answer({ method, params }: InputRequest): unknown {
    const { onElicit, onSample, roots } = this.#options;
    if (method === "roots/list") return { roots };
    return method === "elicitation/create" ? onElicit?.(params as never) : onSample?.(params as never);
  }

  protected send(method: string, params: JsonObject): Promise<LooseObject> {
    const id = ++this.#lastId;
    const _meta = params._meta ? { ...this.#meta, ...params._meta } : this.#meta;
    return new Promise((resolve) => {
      this.#waiting.set(id, resolve);
      void this.#connection.receive(JSON.stringify({ jsonrpc: "2.0", id, method, params: { ...params, _meta } }));
    });
  }

  async #follow(taskId: string): Promise<CallToolResult> {
    for (;;) {
      const { status, result, error, inputRequests = {} } = await this.request("tasks/get", { taskId });
      if (status === "completed") return withoutEnvelope(result) as CallToolResult;
      if (status === "failed") throw new MCPError(error.code, error.message, error.data);
      if (status === "cancelled") throw new Error("The task was cancelled");
      for (const [key, question] of Object.entries<InputRequest>(inputRequests)) {
        await this.request("tasks/update", { taskId, inputResponses: { [key]: await this.answer(question) } });
      }
      await sleep(POLL_MS);
    }
  }

  #receive(message: LooseObject): void {
    if (message.method) {
      this.#options.onNotification?.({ method: message.method, params: message.params });
      return;
    }
    // A message that could not be read is refused at once, and without its id.
    const id = message.id ?? this.#lastId;
    this.#waiting.get(id)?.(message);
    this.#waiting.delete(id);
  }
}
