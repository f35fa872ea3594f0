import type { Caller } from "../access/caller.js";
import type { MessageStream } from "../core/transport.js";
import type { Session } from "../handshake/session.js";
import type { Payload } from "../protocol/encode.js";
import type { MCPError } from "../protocol/errors.js";
import type { Answer } from "./answer.js";
import type { Inbox, SessionTransport } from "./inbox.js";

/** One client on a two-way channel of whole messages, such as stdio or the test client. */
export class Connection implements SessionTransport {
  readonly address = "local";
  readonly scope: string;
  readonly #inbox: Inbox;
  readonly #send: (message: Payload) => void;
  readonly #hangUpListeners = new Set<() => void>();
  #session: Session;
  #hasHungUp = false;

  constructor(
    inbox: Inbox,
    readonly caller: Caller | undefined,
    send: (message: Payload) => void,
  ) {
    this.scope = inbox.newScope();
    this.#inbox = inbox;
    this.#send = send;
    this.#session = inbox.sessions.unbegun;
  }

  /**
   * Takes a message, or the reason why it could not be read. `onAnswered` runs after the answer has been sent, or when
   * it is known that there is none.
   */
  receive(message: string | MCPError, onAnswered?: () => void): void {
    this.#inbox.receive(message, this, ({ body }: Answer) => {
      try {
        if (body) this.#send(body);
      } finally {
        onAnswered?.();
      }
    });
  }

  /** The client will send no more. Calls under way still get their answers, unless they wait for it. */
  close(): void {
    this.#hasHungUp = true;
    for (const listener of this.#hangUpListeners) listener();
    this.#hangUpListeners.clear();
  }

  session(): Session {
    return this.#session;
  }

  begin(session: Session): void {
    const isFirst = this.#session.version === undefined;
    this.#session = session;
    // After the response, which must be the first thing that the client hears.
    if (isFirst) queueMicrotask(() => this.#inbox.streams.open(session, this.scope, this.stream(), this.caller));
  }

  stream(): MessageStream {
    let stopListening: (() => void) | undefined;
    const onClose = (listener: () => void): void => {
      stopListening = this.onHangUp(listener);
    };
    return { isShared: true, write: this.#send, end: () => stopListening?.(), onClose };
  }

  toRequest(): Request {
    return new Request("http://localhost/");
  }

  onHangUp(listener: () => void): () => void {
    if (this.#hasHungUp) listener();
    else this.#hangUpListeners.add(listener);
    return () => this.#hangUpListeners.delete(listener);
  }
}
