import type {
  ClientCapabilities,
  ClientConnection,
  InputRequest,
  JsonObject,
  LocalCaller,
  LooseObject,
  MCPServer,
  Root,
  SamplingRequest,
  SamplingResult,
} from "../../index.js";
import { Client } from "../client/client.js";
import { MetaKey, MODERN_VERSION } from "../protocol/versions.js";
import { refuseUnknownKeys } from "../support/keys.js";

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
  /** Gets progress and log messages. */
  onNotification?(notification: { method: string; params: LooseObject }): void;
}

/** Speaks revision 2026-07-28, and gives results without their envelope. A protocol error rejects with `MCPError`. */
export class TestClient extends Client {
  readonly #options: ConnectOptions;
  readonly #connection: ClientConnection;
  readonly #meta: JsonObject;
  readonly #waiting = new Map<number, (response: LooseObject) => void>();
  #lastId = 0;

  constructor(server: MCPServer, options: ConnectOptions) {
    super();
    refuseUnknownKeys(options, ["as", "onElicit", "onSample", "roots", "onNotification"]);
    const capabilities: ClientCapabilities = {
      elicitation: options.onElicit && { form: {}, url: {} },
      sampling: options.onSample && {},
      roots: options.roots && {},
    };
    this.#options = options;
    this.#connection = server.connect((message) => this.#receive(JSON.parse(message)), { as: options.as });
    this.#meta = {
      [MetaKey.version]: MODERN_VERSION,
      [MetaKey.clientInfo]: { name: "cuecard-testing", version: "1" },
      [MetaKey.capabilities]: capabilities,
      ...(options.onNotification && { [MetaKey.logLevel]: "debug", progressToken: "progress" }),
    };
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
