import type { IncomingMessage, ServerResponse } from "node:http";
import type { Caller } from "../access/caller.js";
import type { OpenKeys } from "../access/keys.js";
import { STOP_GRACE_MS } from "../core/call.js";
import type { Registry } from "../sources/registry.js";
import { andThen, isPromise, type MaybePromise } from "../support/maybe-promise.js";
import { sleep } from "../support/timers.js";
import type { Answer, Respond } from "../transport/answer.js";
import { closeAllAndExit, closeOnSignal } from "../transport/exit.js";
import type { Listening } from "../transport/http/address.js";
import type * as Http from "../transport/http/index.js";
import type { OtherPaths } from "../transport/http/listening.js";
import type { HttpRoute } from "../transport/http/route.js";
import type { OpenTransport } from "../transport/open-transport.js";
import { Stdio } from "../transport/stdio.js";
import { type Assembly, assemble, type Registrations } from "./assembly.js";
import type { ServerSettings } from "./options.js";
import type { WorkerContext } from "./worker-context.js";

type HttpSide = typeof Http & { endpoint: Http.Endpoint };

export interface FetchOptions {
  parsedBody?: unknown;
  /** A caller whom the program has already identified. */
  caller?: Caller;
  /** The call is no use of a prompt, and is not counted as one. */
  isPreview?: boolean;
  worker?: WorkerContext;
}

export const DEFAULT_PORT = 3000;

/** How long an idle connection outlives the port. A balancer keeps many, and must be the one to close them. */
const BALANCER_GRACE_MS = 1500;
const CLIENT_GRACE_MS = 100;

/** A server from its first client on: it opens the transports, and closes them in order. */
export class Serving {
  readonly parts: Assembly;
  /** What HTTP answers besides MCP. More can be added at any time. */
  readonly routes: HttpRoute[] = [];
  readonly #settings: ServerSettings;
  readonly #registry: Registry;
  readonly #closeServer: () => Promise<void>;
  readonly #transports: OpenTransport[] = [];
  readonly #keys: OpenKeys[] = [];
  #http: MaybePromise<HttpSide> | undefined;
  #ignoreSignals: (() => void) | undefined;
  #hasWarned = false;

  constructor(settings: ServerSettings, registrations: Registrations, closeServer: () => Promise<void>) {
    this.parts = assemble(settings, registrations);
    this.#settings = settings;
    this.#registry = registrations.registry;
    this.#closeServer = closeServer;
  }

  async listen(
    port: number = Number(process.env.PORT || DEFAULT_PORT),
    host = "127.0.0.1",
    otherPaths?: OtherPaths,
  ): Promise<Listening> {
    const { endpoint, bun, listenOnBun, listenOnNode } = await this.#loadHttp(undefined);
    const graceMs = this.#settings.cluster ? BALANCER_GRACE_MS : CLIENT_GRACE_MS;
    const options = { port, host, graceMs, otherPaths };
    const listening = bun ? listenOnBun(bun, endpoint, options) : await listenOnNode(endpoint, options);
    if (endpoint.isDraining) {
      await listening.close(Date.now());
      throw new Error("The server was closed before it could listen");
    }
    this.#own(listening);
    return { url: listening.url, port: listening.port };
  }

  stdio(caller: Caller | undefined): void {
    if (!caller) this.#warnOfHiddenItems("Give stdio({ as }) or --roles a local caller");
    this.#own(new Stdio(this.parts.inbox, this.parts.memory, caller, closeAllAndExit));
  }

  fetch(request: Request, { parsedBody, caller, isPreview = false, worker }: FetchOptions): Promise<Response> {
    return new Promise((respond, reject) => {
      let onAnswered: Respond | undefined;
      // A Worker drops whatever is under way once its response has gone, unless it is asked to wait.
      worker?.waitUntil?.(
        new Promise<Answer>((resolve) => {
          onAnswered = resolve;
        }).then(({ isStopped }) => (isStopped ? sleep(STOP_GRACE_MS) : undefined)),
      );
      const begun = andThen(this.#loadHttp(caller), ({ endpoint, FetchTransport }) => {
        const transport = new FetchTransport(endpoint, request, respond, { parsedBody });
        transport.caller = caller;
        transport.isPreview = isPreview;
        endpoint.handle(transport, onAnswered);
      });
      if (isPromise(begun)) begun.catch(reject);
    });
  }

  handleNode(req: IncomingMessage, res: ServerResponse, parsedBody: unknown): MaybePromise<void> {
    return andThen(this.#loadHttp(undefined), ({ endpoint, NodeTransport }) =>
      endpoint.handle(new NodeTransport(endpoint, req, res, parsedBody)),
    );
  }

  /** Who holds a token. It is `undefined` if the server asks for none, and rejects with an `HttpError` for a bad one. */
  async authenticate(authorization: string | undefined): Promise<Caller | undefined> {
    return (await this.#loadHttp(undefined)).endpoint.gate?.authenticate(authorization);
  }

  /** Takes these too, on a server that has OAuth or keys. */
  takeKeys(keys: OpenKeys): void {
    this.#keys.push(keys);
  }

  /** Stops accepting, ends the streams, lets the calls finish, and closes the transports. */
  async drain(): Promise<void> {
    const { notifier, subscriptions, calls } = this.parts;
    if (this.#http) (await this.#http).endpoint.isDraining = true;
    const deadline = Date.now() + this.#settings.limits.shutdownMs;
    // In this order, or the clients of the streams would come straight back.
    await Promise.all(this.#transports.map((transport) => transport.stopAccepting()));
    // Subscribers hear what is pending, and can then move to another replica.
    notifier.flush();
    subscriptions.close();
    await Promise.all(this.#transports.map((transport) => transport.settle(deadline)));
    await calls.drain(Math.max(0, deadline - Date.now()));
    // The last answers are written a tick after their calls end.
    if (this.#http) await sleep(0);
    await Promise.all(this.#transports.map((transport) => transport.close(deadline)));
  }

  async release(): Promise<void> {
    for (const keys of this.#keys) keys.close();
    await this.#settings.cluster?.close();
    this.#ignoreSignals?.();
  }

  #own(transport: OpenTransport): void {
    this.#transports.push(transport);
    this.#ignoreSignals ??= closeOnSignal(this.#closeServer);
  }

  #loadHttp(caller: Caller | undefined): MaybePromise<HttpSide> {
    const { oauth, keys } = this.#settings;
    if (!caller && !oauth && !keys) this.#warnOfHiddenItems("Set the option oauth, or keys");
    this.#http ??= this.#importHttp();
    return this.#http;
  }

  async #importHttp(): Promise<HttpSide> {
    const http = await import("../transport/http/index.js");
    const gate = await this.#importGate();
    const { inbox, memory } = this.parts;
    const endpoint = new http.Endpoint(inbox, memory, gate, this.#settings, this.#registry, this.routes);
    const side = { ...http, endpoint };
    this.#http = side;
    return side;
  }

  async #importGate(): Promise<Http.Gate | undefined> {
    const { oauth, keys, logger } = this.#settings;
    const resourceServer = oauth && new (await import("../oauth/resource-server.js")).ResourceServer(oauth, logger);
    if (!oauth && !keys) return undefined;
    const { KeyGate } = await import("../oauth/key-gate.js");
    if (keys) this.#keys.unshift(keys.open(logger, this.#registry));
    return new KeyGate(this.#keys, resourceServer, logger);
  }

  #warnOfHiddenItems(fix: string): void {
    if (this.#hasWarned) return;
    this.#hasWarned = true;
    if (this.#registry.rules.length === 0) return;
    const problem =
      "Some items have roles or permissions, but the caller cannot be known, so nobody has access to them";
    this.#settings.logger.warn({}, `${problem}. ${fix}`);
  }
}
