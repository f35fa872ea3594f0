// biome-ignore lint/suspicious/noTsIgnore: it is an error only in some projects
/** @ts-ignore A project for another runtime has no Node types. This form of comment reaches the declarations. */
import type { IncomingMessage, ServerResponse } from "node:http";
import { Caller, type LocalCaller } from "../access/caller.js";
import type { InputList, InputOf, Schema } from "../definitions/infer.js";
import type { MethodName, Middleware, ResultOf } from "../definitions/middleware.js";
import { buildPrompt, type PromptCallback, type PromptDefinitionWithoutCallback } from "../definitions/prompt.js";
import {
  buildResource,
  buildTemplate,
  type ResourceCallback,
  type ResourceDefinition,
  type ResourceTemplateCallback,
  type ResourceTemplateDefinition,
} from "../definitions/resource.js";
import { buildTool, type ToolCallback, type ToolDefinition } from "../definitions/tool.js";
import type { MountOptions, MountTarget } from "../mount/options.js";
import { Prompt, type PromptHandler } from "../prompts/builder/prompt.js";
import { encodeError, payloadText } from "../protocol/encode.js";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import type { LooseObject } from "../protocol/types.js";
import type { Factory, ProvideOptions } from "../services/container.js";
import type { Token } from "../services/token.js";
import { refuseUnknownKeys } from "../support/keys.js";
import type { Logger } from "../support/logger.js";
import type { MaybePromise } from "../support/maybe-promise.js";
import { Connection } from "../transport/connection.js";
import type { Listening } from "../transport/http/address.js";
import { withinLimit } from "../transport/message.js";
import type { Extension } from "./extensions.js";
import { ServerInternals } from "./internals.js";
import { type Inventory, inventoryOf } from "./inventory.js";
import type { ServerOptions } from "./options.js";
import { DEFAULT_PORT, type FetchOptions } from "./serving.js";
import { skipIfTakenOver } from "./takeover.js";
import type { WorkerContext } from "./worker-context.js";

/** The server's end of a transport of your own. */
export interface ClientConnection {
  /** Takes one JSON-RPC message from the client. */
  receive(message: string): MaybePromise<void>;
  close(): void;
}

const JSON_TYPE = { "content-type": "application/json" };

/** See `MCPServer`, which is this class with a constructor that knows whether `oauth` is set. */
export class Server<HasOAuth extends boolean = boolean> {
  /** @internal */
  readonly internals: ServerInternals;

  constructor(options: ServerOptions) {
    this.internals = new ServerInternals(options);
    // Hidden from console.log and from JSON.
    Object.defineProperty(this, "internals", { enumerable: false });
  }

  get logger(): Logger {
    return this.internals.logger;
  }

  /** Adds to the options, as the command's flags do for a module's server. Only before it serves. */
  configure(options: Partial<ServerOptions>): this {
    this.internals.configure(options);
    return this;
  }

  /**
   * Registers a prompt, before or while serving.
   *
   * @example server.prompt({ name: "greet", schema: z.object({ name: z.string() }) }, ({ name }) => `Greet ${name}.`);
   */
  prompt<S extends Schema = Schema, const Args extends InputList = InputList>(
    definition: PromptDefinitionWithoutCallback<S, Args> & { cb?: PromptCallback<NoInfer<InputOf<S, Args>>, HasOAuth> },
    callback?: PromptCallback<NoInfer<InputOf<S, Args>>, HasOAuth>,
  ): this {
    this.internals.registry.add("prompt", buildPrompt(definition, (callback ?? definition.cb) as PromptCallback));
    this.#checkPromptName(definition.name);
    return this;
  }

  /** Registers a built prompt. Later changes to it are served too. */
  addPrompt<Params extends unknown[], Open extends unknown[]>(prompt: Prompt<Params, Open>): this {
    this.internals.builtPrompts.add(prompt);
    this.#checkPromptName(prompt.name);
    return this;
  }

  /**
   * Registers a handler with positional parameters, and gives its builder.
   *
   * @example server.mapPrompt("analyze", (lang: string) => `Analyze this ${lang} code`).withArgs(["lang"]);
   */
  mapPrompt<Params extends unknown[]>(name: string, handler: PromptHandler<Params>): Prompt<Params> {
    const prompt = new Prompt(name, handler);
    this.addPrompt(prompt);
    return prompt;
  }

  /** @example server.tool({ name: "add", schema: z.object({ a: z.number(), b: z.number() }) }, ({ a, b }) => `${a + b}`); */
  tool<S extends Schema = Schema, const Args extends InputList = InputList, Output extends Schema = Schema>(
    definition: ToolDefinition<S, Args, Output>,
    callback: ToolCallback<NoInfer<InputOf<S, Args>>, NoInfer<Output>, HasOAuth>,
  ): this {
    this.internals.addTool(buildTool(definition, callback as ToolCallback));
    return this;
  }

  /** @example server.resource({ name: "style", uri: "docs://style" }, () => markdown("# House style")); */
  resource(definition: ResourceDefinition, callback: ResourceCallback<HasOAuth>): this {
    this.internals.registry.add("resource", buildResource(definition, callback));
    return this;
  }

  /** @example server.resourceTemplate({ name: "ticket", uriTemplate: "tickets://{id}" }, (_uri, { id }) => load(id)); */
  resourceTemplate<S extends Schema = Schema>(
    definition: ResourceTemplateDefinition<S>,
    callback: ResourceTemplateCallback<NoInfer<InputOf<S>>, HasOAuth>,
  ): this {
    this.internals.registry.add("template", buildTemplate(definition, callback as ResourceTemplateCallback));
    return this;
  }

  /**
   * Serves another MCP server's prompts, tools and resources. It needs the package `@modelcontextprotocol/client`. A server
   * that is down is no error: it is tried again.
   *
   * @example await server.mount("https://wiki.example.com/mcp", { prefix: "wiki", roles: ["staff"], token });
   */
  async mount(target: MountTarget, options: MountOptions = {}): Promise<void> {
    const { mount } = await import("../mount/mount.js");
    await mount(this.internals, target, options);
  }

  /** Says whether there was one to remove. */
  removePrompt(name: string): boolean {
    return this.internals.registry.remove("prompt", name);
  }

  removeTool(name: string): boolean {
    return this.internals.removeTool(name);
  }

  /** Removes a resource or a template, by its URI, its URI template or its name. */
  removeResource(uriOrName: string): boolean {
    const { registry } = this.internals;
    const kinds = ["resource", "template"] as const;
    const removeNamed = (kind: (typeof kinds)[number]): boolean => {
      const listed = registry.everything().list(kind);
      const named = listed.find(({ entry }) => entry.item.listing.name === uriOrName);
      return named !== undefined && registry.remove(kind, named.name);
    };
    return kinds.some((kind) => registry.remove(kind, uriOrName)) || kinds.some(removeNamed);
  }

  /** Wraps every call, or those of one method. The first to be added is the outermost. */
  use(middleware: Middleware<LooseObject, HasOAuth>): this;
  use<Name extends MethodName>(method: Name, middleware: Middleware<ResultOf<Name>, HasOAuth>): this;
  use(first: string | Middleware, second?: Middleware): this {
    const middleware = second ?? first;
    if (typeof middleware !== "function") throw new TypeError("Middleware must be a function");
    this.internals.methods.use(typeof first === "string" ? first : undefined, middleware);
    return this;
  }

  /** @example server.provide(Db, () => openDatabase(), { dispose: (db) => db.close() }); */
  provide<T>(token: Token<T>, factory: Factory<NoInfer<T>>, options: ProvideOptions<NoInfer<T>> = {}): this {
    this.internals.services.provide(token, factory, options);
    return this;
  }

  /**
   * Replaces a service, as a test does, and gives the function that puts it back. It keeps its lifetime unless you give
   * another.
   *
   * @example onTestFinished(server.override(Db, () => fakeDatabase));
   */
  override<T>(token: Token<T>, factory: Factory<NoInfer<T>>, options: ProvideOptions<NoInfer<T>> = {}): () => void {
    return this.internals.services.override(token, factory, options);
  }

  extension(extension: Extension<HasOAuth>): this {
    this.internals.extensions.add(extension as Extension);
    return this;
  }

  /** Everything that is registered, with no access check: for your own tools, not for clients. */
  inspect(): Inventory {
    return inventoryOf(this.internals.registry.everything());
  }

  /** Tells every listening client, on every replica. Registering and removing tell this replica's by themselves. */
  async sendPromptsListChanged(): Promise<void> {
    await this.internals.notifier?.shareListChanged("prompts");
  }

  async sendToolsListChanged(): Promise<void> {
    await this.internals.notifier?.shareListChanged("tools");
  }

  async sendResourcesListChanged(): Promise<void> {
    await this.internals.notifier?.shareListChanged("resources");
  }

  /** Tells the clients that follow this resource and may read it, on every replica. */
  async sendResourceUpdated(uri: string): Promise<void> {
    await this.internals.notifier?.shareResourceUpdated(uri);
  }

  /** Serves Streamable HTTP at `/mcp`. The port defaults to `PORT`, then 3000; 0 picks a free one. */
  async listen(port?: number, options: { host?: string } = {}): Promise<Listening> {
    refuseUnknownKeys(options, ["host"], { hostname: "host" });
    if (!skipIfTakenOver(this, "listen")) return this.internals.start().listen(port, options.host);
    return { url: `http://127.0.0.1:${port ?? DEFAULT_PORT}/mcp`, port: port ?? DEFAULT_PORT };
  }

  /** Serves stdin and stdout, sends other output to stderr, and exits when the host goes away. */
  async stdio(options: { as?: LocalCaller } = {}): Promise<void> {
    const caller = callerIn(options);
    if (!skipIfTakenOver(this, "stdio")) this.internals.start().stdio(caller);
  }

  /** The endpoint for the Fetch API. It never throws. If the framework has read the body, pass `{ parsedBody }`. */
  readonly fetch = (
    request: Request,
    extra?: object | { parsedBody: unknown },
    worker?: WorkerContext,
  ): Promise<Response> =>
    this.#fetch(request, { parsedBody: (extra as { parsedBody?: unknown } | undefined)?.parsedBody, worker });

  /** Like `fetch`, for a caller whom your program has already identified. No token is asked for. */
  fetchAs(caller: LocalCaller, request: Request): Promise<Response> {
    return this.#fetch(request, { caller: Caller.local(caller) });
  }

  /** The endpoint for `node:http`. A body that the framework has parsed is taken from `req.body`, or the third parameter. */
  readonly nodeHandler = (req: IncomingMessage, res: ServerResponse, parsedBody?: unknown): MaybePromise<void> => {
    try {
      // Express puts its `next` there.
      return this.internals.serving.handleNode(req, res, typeof parsedBody === "function" ? undefined : parsedBody);
    } catch (error) {
      res.writeHead(503, JSON_TYPE).end(this.#cannotServe(error));
    }
  };

  /** Serves one client over a transport of your own. `send` gets each message for it. */
  connect(send: (message: string) => void, options: { as?: LocalCaller } = {}): ClientConnection {
    const caller = callerIn(options);
    const { inbox } = this.internals.start().parts;
    const connection = new Connection(inbox, caller, (message) => send(payloadText(message)));
    return {
      receive: (message) =>
        new Promise((answered) => connection.receive(withinLimit(message, inbox.messageBytes), answered)),
      close: () => connection.close(),
    };
  }

  /** Runs during `close()`, after the calls have finished. */
  onClose(cleanUp: () => unknown): this {
    this.internals.singletons.own("onClose", cleanUp);
    return this;
  }

  /** Finishes the calls under way, within `limits.shutdownMs`, ends the streams, and disposes the services. */
  close(): Promise<void> {
    return this.internals.close();
  }

  #fetch(request: Request, options: FetchOptions): Promise<Response> {
    try {
      return this.internals.serving.fetch(request, options);
    } catch (error) {
      return Promise.resolve(new Response(this.#cannotServe(error), { status: 503, headers: JSON_TYPE }));
    }
  }

  /** A mounted server starts with its first request, when nobody is there to catch an error. */
  #cannotServe(err: unknown): string {
    this.logger.error({ err }, "The server cannot serve");
    return encodeError(undefined, new MCPError(ErrorCode.Unavailable, "The server is not serving. Its log says why."));
  }

  #checkPromptName(name: string): void {
    if (!/\s/.test(name)) return;
    this.logger.warn(
      { prompt: name },
      `The prompt name '${name}' has a space, and hosts cut slash commands at a space`,
    );
  }
}

function callerIn(options: { as?: LocalCaller }): Caller | undefined {
  refuseUnknownKeys(options, ["as"]);
  return options.as && Caller.local(options.as);
}
