import type { Caller } from "../access/caller.js";
import type { DeliveredItems } from "../sources/view.js";

/** Carries messages to a client, other than the response to a request. */
export interface MessageStream {
  /** Set where other requests use the same stream, so that `end()` tells the client nothing. */
  readonly isShared?: boolean;
  write(message: string): void;
  end(): void;
  /** Takes one listener, which runs when either side ends the stream. */
  onClose(listener: () => void): void;
}

/** How a request came in. Over HTTP each request has its own; on stdio, one serves the whole connection. */
export interface Transport {
  readonly caller: Caller | undefined;
  /** Names the session or connection within which request ids are unique. An HTTP request with no session has none. */
  readonly scope: string | undefined;
  /** Tells unknown callers apart, for the rate limit. */
  readonly address: string;
  /** Set by the server's own pages, for a call that is no use of a prompt. No client can set it. */
  readonly isPreview?: boolean;
  /** Set at the marketplace's own address for MCP, whose lists lack these. */
  readonly delivered?: DeliveredItems | undefined;
  /** Where each request has a connection of its own: whether that has been lost. */
  readonly isDisconnected?: boolean;
  /** Absent where the transport has no headers. `name` is in lower case. */
  header?(name: string): string | undefined;
  toRequest(body: string): Request;
  /** `undefined` if the client takes nothing but the response. */
  stream(): MessageStream | undefined;
  /** Where each request has a connection of its own: runs when that is lost, or at once if it has been. */
  onDisconnect?(listener: () => void): void;
  /** Where requests share a connection: runs when the client can send no more. Gives a function that undoes it. */
  onHangUp?(listener: () => void): () => void;
}
