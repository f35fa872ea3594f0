import type { JsonObject, RequestId } from "../protocol/types.js";
import type { Logger } from "../support/logger.js";
import type { Cluster } from "./cluster.js";

export type ListKind = "prompts" | "tools" | "resources";

/** What one replica tells the others. */
interface Topics {
  listChanged: ListKind;
  resourceUpdated: string;
  cancelled: { scope: string; id: RequestId };
  replied: { key: string; reply: JsonObject };
  subscribed: { scope: string; uri: string; subscribed: boolean };
  /** Answers for a task or, with none, its cancellation. */
  steered: { taskId: string; answers?: JsonObject };
  /** The refs of a library from git have been found at `tips`. */
  fetched: { library: string; tips: string };
  /** The id of a personal key that has been ended. */
  keyEnded: string;
  /** Messages may have been lost: this replica, or one that had something to say, is back after an outage. */
  recovered: undefined;
}

/** Carries typed messages to the other replicas. The sender has already acted on its own. */
export class Bus {
  readonly #handlers = new Map<string, ((payload: never) => void)[]>();
  readonly #cluster: Cluster | undefined;
  readonly #replicaId: string | undefined;

  constructor(cluster: Cluster | undefined, logger: Logger) {
    if (!cluster) return;
    this.#cluster = cluster;
    this.#replicaId = crypto.randomUUID();
    const onMessage = (message: string): void => {
      try {
        const { from, topic, payload } = JSON.parse(message);
        if (from !== this.#replicaId) this.#deliver(topic, payload);
      } catch (err) {
        logger.warn({ err }, "Dropped a message from the cluster that could not be read");
      }
    };
    cluster.open({ logger, onMessage, onRecovered: () => this.#deliver("recovered", undefined) });
  }

  get hasOthers(): boolean {
    return this.#cluster !== undefined;
  }

  on<Topic extends keyof Topics>(topic: Topic, handler: (payload: Topics[Topic]) => void): void {
    this.#handlers.set(topic, [...(this.#handlers.get(topic) ?? []), handler]);
  }

  async tellOthers<Topic extends keyof Topics>(topic: Topic, payload: Topics[Topic]): Promise<void> {
    await this.#cluster?.publish(JSON.stringify({ from: this.#replicaId, topic, payload }));
  }

  #deliver(topic: string, payload: unknown): void {
    for (const handler of this.#handlers.get(topic) ?? []) handler(payload as never);
  }
}
