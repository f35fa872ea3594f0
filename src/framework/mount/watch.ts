import type { Client, McpSubscription, SubscriptionFilter } from "@modelcontextprotocol/client";

/** Asks the other server to tell of changes to its lists, and to the resources that somebody here follows. */
export class Watch {
  readonly #client: Client;
  readonly #onLost: () => void;
  #uris: ReadonlySet<string> = new Set();
  #subscription: McpSubscription | undefined;

  constructor(client: Client, onLost: () => void) {
    this.#client = client;
    this.#onLost = onLost;
  }

  follows(uri: string): boolean {
    return this.#uris.has(uri);
  }

  async follow(uris: ReadonlySet<string>): Promise<void> {
    const added = [...uris].filter((uri) => !this.#uris.has(uri));
    const removed = [...this.#uris].filter((uri) => !uris.has(uri));
    this.#uris = uris;
    const client = this.#client;
    if (client.getProtocolEra() === "modern") {
      if (!this.#subscription || added.length + removed.length > 0) await this.#listen();
    } else if (client.getServerCapabilities()?.resources?.subscribe) {
      await Promise.allSettled([
        ...added.map((uri) => client.subscribeResource({ uri })),
        ...removed.map((uri) => client.unsubscribeResource({ uri })),
      ]);
    }
  }

  async #listen(): Promise<void> {
    const { prompts, tools, resources } = this.#client.getServerCapabilities() ?? {};
    const filter: SubscriptionFilter = {
      promptsListChanged: prompts?.listChanged,
      toolsListChanged: tools?.listChanged,
      resourcesListChanged: resources?.listChanged,
      resourceSubscriptions: resources?.subscribe && this.#uris.size > 0 ? [...this.#uris] : undefined,
    };
    // The old one ends only once the new one is open, so that nothing is missed between them.
    const old = this.#subscription;
    this.#subscription = undefined;
    try {
      if (Object.values(filter).some(Boolean)) this.#subscription = await this.#client.listen(filter);
    } finally {
      await old?.close();
    }
    const opened = this.#subscription;
    void opened?.closed.then(() => {
      if (this.#subscription !== opened) return;
      this.#subscription = undefined;
      this.#onLost();
    });
  }
}
