// What the replicas that follow one URL tell each other. Git has the last word, so a lost message costs only time.

import type { Bus } from "../../framework/cluster/bus.js";
import type { Store } from "../../framework/cluster/cluster.js";
import { digestOf } from "../formats/digest.js";
import { asPin, type Pin, RECORD_VERSION } from "./record.js";

const PIN_LIFE_MS = 7 * 24 * 3_600_000;

export interface ClusterParts {
  readonly bus: Bus;
  readonly store: Store;
}

export class Replicas {
  readonly #library: string;
  readonly #bus: Bus;
  readonly #store: Store;
  /** What this replica last saw, and what another last said that it saw. */
  #seen: string | undefined;
  #heard: string | undefined;

  /** `onNews` is called when the remote may have more than this replica has seen. */
  constructor(target: string, { bus, store }: ClusterParts, onNews: () => void) {
    this.#library = digestOf(Buffer.from(target));
    this.#bus = bus;
    this.#store = store;
    bus.on("recovered", onNews);
    bus.on("fetched", ({ library, tips }) => {
      if (library !== this.#library || tips === this.#seen) return;
      this.#heard = tips;
      onNews();
    });
  }

  /** Only a change is told, or two replicas that keep seeing different tips would never stop. */
  tell(tips: string): void {
    const isNews = tips !== this.#seen && tips !== this.#heard;
    this.#seen = tips;
    if (!isNews) return;
    this.#heard = undefined;
    this.#bus.tellOthers("fetched", { library: this.#library, tips }).catch(() => {
      this.#seen = undefined;
    });
  }

  share(ref: string, pin: Pin): void {
    this.#store
      .set(this.#storeKey(ref), JSON.stringify({ version: RECORD_VERSION, ...pin }), PIN_LIFE_MS)
      .catch(() => {});
  }

  /** The release that a replica last found for the ref. */
  async findShared(ref: string): Promise<Pin | undefined> {
    try {
      return asPin(JSON.parse((await this.#store.get(this.#storeKey(ref))) ?? "null"));
    } catch {
      return undefined;
    }
  }

  #storeKey(ref: string): string {
    return `release:${this.#library}:${ref}`;
  }
}
