import type {
  JSONRPCMessage,
  StreamableHTTPClientTransport,
  StreamableHTTPClientTransportOptions,
  Transport,
  TransportSendOptions,
} from "@modelcontextprotocol/client";
import { finishesWithin } from "../support/timers.js";
import { nodeFetch } from "./node-fetch.js";
import type { MountOptions } from "./options.js";
import type { Sdk } from "./sdk.js";

/** What the transport knows of a request that is sent with a `relatedRequestId`. */
interface Sender {
  readonly signal: AbortSignal;
  /** Sees each message of that request's own stream, before the client does. */
  onMessage(message: JSONRPCMessage): void;
}

const FAREWELL_MS = 1000;
const RECONNECTION = {
  initialReconnectionDelay: 500,
  reconnectionDelayGrowFactor: 2,
  maxReconnectionDelay: 10_000,
  maxRetries: Number.POSITIVE_INFINITY,
};

/**
 * The official transport merges the streams of all requests, so nothing says whose question or log line a message is.
 * Here each caller's request has an instance of its own, in the same session.
 */
export function httpTransport(
  { StreamableHTTPClientTransport: Official }: Sdk,
  url: URL,
  { token, headers }: MountOptions,
  senderOf: (relatedRequestId: unknown) => Sender | undefined,
): Transport {
  const settings: StreamableHTTPClientTransportOptions = {
    fetch: nodeFetch,
    requestInit: { headers },
    authProvider: token ? { token: async () => (typeof token === "string" ? token : token()) } : undefined,
  };

  class SplitTransport extends Official {
    /** A handshake server keeps a session until it is told that it has ended. */
    override async close(): Promise<void> {
      await finishesWithin(FAREWELL_MS, this.terminateSession()).catch(() => {});
      await super.close();
    }

    override async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
      const sender = senderOf(options?.relatedRequestId);
      if (!sender || !("id" in message)) return super.send(message, options);

      const { sessionId, protocolVersion } = this;
      const own: StreamableHTTPClientTransport = new Official(url, { ...settings, sessionId, protocolVersion });
      await own.start();
      await new Promise<void>((resolve, reject) => {
        own.onmessage = (received) => {
          sender.onMessage(received);
          this.onmessage?.(received);
          if (!("method" in received)) resolve();
        };
        // Without this the client would go on waiting for a server that died in the middle of its answer.
        const onRequestStreamEnd = (): void => reject(new Error("The stream ended without an answer"));
        own.send(message, { ...options, requestSignal: sender.signal, onRequestStreamEnd }).catch(reject);
      });
    }
  }
  return new SplitTransport(url, { ...settings, reconnectionOptions: RECONNECTION });
}
