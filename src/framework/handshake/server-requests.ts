import type { Bus } from "../cluster/bus.js";
import type { Cluster } from "../cluster/cluster.js";
import type { Call } from "../core/call.js";
import { encodeNotification } from "../protocol/encode.js";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import { isObject } from "../protocol/guards.js";
import type { InputRequest, JsonObject } from "../protocol/types.js";
import { shorten } from "../support/text.js";
import { later } from "../support/timers.js";

const GRACE_AFTER_DISCONNECT_MS = 30_000;

/** Requests from the server to a handshake client. The reply is a POST of its own, which may land on any replica. */
export class ServerRequests {
  readonly #waiters = new Map<string, (reply: JsonObject) => void>();
  readonly #bus: Bus;
  readonly #cluster: Cluster | undefined;
  readonly #askMs: number;

  constructor(bus: Bus, cluster: Cluster | undefined, askMs: number) {
    this.#bus = bus;
    this.#cluster = cluster;
    this.#askMs = askMs;
    bus.on("replied", ({ key, reply }) => this.#waiters.get(key)?.(reply));
  }

  /** Gives the client's result, or an `MCPError` if it refused, for the handler to meet where it asked. */
  async send(call: Call, { method, params }: InputRequest): Promise<unknown> {
    const { scope, header } = call.transport;
    // Over HTTP the reply may have to cross the cluster. If that is down, fail now, before the user has answered.
    if (header) await this.#cluster?.get("probe");
    const stream = call.transport.stream();
    if (!scope || !stream) {
      throw new MCPError(ErrorCode.InvalidRequest, "This call has a question, so Accept must have text/event-stream.");
    }
    const id = crypto.randomUUID();
    const replied = this.#await(call, `${scope}:${id}`);
    const elicitationId = params.mode === "url" ? id : undefined;
    stream.write(JSON.stringify({ jsonrpc: "2.0", id, method, params: { ...params, elicitationId } }));

    try {
      const { result, error } = await replied;
      if (!isObject(error)) return result;
      return new MCPError(
        `The client refused ${method}: ${shorten(typeof error.message === "string" ? error.message : "")}`,
      );
    } catch (reason) {
      stream.write(encodeNotification("notifications/cancelled", { requestId: id }));
      throw reason;
    }
  }

  async receive(scope: string, reply: JsonObject): Promise<void> {
    const key = `${scope}:${reply.id}`;
    const waiter = this.#waiters.get(key);
    if (waiter) waiter(reply);
    else await this.#bus.tellOthers("replied", { key, reply });
  }

  #await({ signal, transport }: Call, key: string): Promise<JsonObject> {
    let cleanUp: () => void;
    const reply = new Promise<JsonObject>((resolve, reject) => {
      this.#waiters.set(key, resolve);
      const failure = (code: number, message: string) => (): void => reject(new MCPError(code, message));
      const onAbort = failure(ErrorCode.Unavailable, "The call was stopped while it waited for an answer.");
      const onTimeout = failure(ErrorCode.Timeout, "The client gave no answer in time (limits.askMs).");
      const timers = [later(this.#askMs, onTimeout)];
      const onLeft = failure(ErrorCode.Unavailable, "The client left without an answer.");
      const ignoreHangUp = transport.onHangUp?.(onLeft);
      // A reply can still come after the stream is lost, but the call must not hold its place for long.
      transport.onDisconnect?.(() => this.#waiters.has(key) && timers.push(later(GRACE_AFTER_DISCONNECT_MS, onLeft)));
      if (signal.aborted) onAbort();
      signal.addEventListener("abort", onAbort);
      cleanUp = () => {
        timers.forEach(clearTimeout);
        ignoreHangUp?.();
        signal.removeEventListener("abort", onAbort);
        this.#waiters.delete(key);
      };
    });
    return reply.finally(() => cleanUp());
  }
}
