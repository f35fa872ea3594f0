// A copy of each task in the cluster, so that any replica can answer for it. Only the replica that runs it writes.

import type { Store } from "../cluster/cluster.js";
import type { Seal } from "../core/asking/seal.js";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import { later, sleep, type Timer } from "../support/timers.js";
import { failure, hasEnded, type TaskRecord } from "./state.js";
import type { Task } from "./task.js";

interface SharedRecord extends TaskRecord {
  readonly replicaId: string;
}

/** A replica that has not renewed its lease for this long counts as dead, to the others and to itself. */
const LEASE_MS = 15_000;
const RENEWAL_MS = 2000;
/** Progress may change thousands of times a second. */
const BETWEEN_WRITES_MS = 50;
const BETWEEN_RETRIES_MS = 500;

const LOST = new MCPError(
  ErrorCode.Unavailable,
  "The replica that ran this task has stopped, or lost Redis. Some of the work may have been done.",
);

export class SharedTasks {
  readonly #replicaId = crypto.randomUUID();
  readonly #store: Store;
  readonly #seal: Seal;
  /** Those whose copy does not say yet that they have ended. The lease is for them. */
  readonly #leased = new Set<Task>();
  readonly #writing = new Map<Task, Promise<void>>();
  #renewedAt = 0;
  #renewal: Timer | undefined;
  #isClosed = false;

  constructor(store: Store, seal: Seal) {
    this.#store = store;
    this.#seal = seal;
  }

  /** Once this resolves, every replica knows the task. It rejects while the cluster is down. */
  async add(task: Task): Promise<void> {
    await Promise.all([this.#renewLease(), this.#write(task)]);
    this.#leased.add(task);
    this.#keepLease();
  }

  /** Brings the copy up to date, now or when the cluster is back. */
  update(task: Task): void {
    if (!this.#writing.has(task)) this.#writing.set(task, this.#writeUntilCurrent(task));
  }

  async remove(task: Task): Promise<void> {
    this.#leased.delete(task);
    await this.#writing.get(task);
    // If this fails, the copy still expires.
    await this.#store.delete(taskKey(task.state.taskId)).catch(() => {});
  }

  async read(taskId: string): Promise<TaskRecord | undefined> {
    const record = await this.#read(taskId);
    if (!record || hasEnded(record.state)) return record;
    if ((await this.#store.get(leaseKey(record.replicaId))) !== undefined) return record;
    return { ...record, state: { ...record.state, ...failure(LOST) } };
  }

  /** Lets the last writes out. */
  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#renewal);
    await Promise.all(this.#writing.values());
  }

  async #read(taskId: string): Promise<SharedRecord | undefined> {
    const key = taskKey(taskId);
    const sealed = await this.#store.get(key);
    return sealed === undefined ? undefined : this.#seal.open(sealed, key);
  }

  async #write({ state, callerId, rules, msToLive }: Task): Promise<void> {
    const key = taskKey(state.taskId);
    const record: SharedRecord = { state, callerId, rules, replicaId: this.#replicaId };
    await this.#store.set(key, await this.#seal.close(record, key), Math.max(1, msToLive));
  }

  async #writeUntilCurrent(task: Task): Promise<void> {
    let written: Task["state"] | undefined;
    do {
      const { state } = task;
      try {
        await this.#write(task);
        written = state;
        if (hasEnded(state)) this.#leased.delete(task);
        await sleep(BETWEEN_WRITES_MS);
      } catch {
        // The cluster has logged it.
        if (this.#isClosed) break;
        await sleep(BETWEEN_RETRIES_MS);
      }
    } while (written !== task.state && this.#leased.has(task));
    this.#writing.delete(task);
  }

  async #renewLease(): Promise<void> {
    const now = Date.now();
    // The others say that these have failed, so they must not go on.
    if (now > this.#renewedAt + LEASE_MS) for (const task of this.#leased) task.stop(LOST);
    await this.#store.set(leaseKey(this.#replicaId), "", LEASE_MS);
    this.#renewedAt = now;
  }

  #keepLease(): void {
    this.#renewal ??= later(RENEWAL_MS, async () => {
      await this.#renewLease().catch(() => {});
      this.#renewal = undefined;
      if (this.#leased.size > 0 && !this.#isClosed) this.#keepLease();
    });
  }
}

function taskKey(taskId: string): string {
  return `task:${taskId}`;
}

function leaseKey(replicaId: string): string {
  return `task-lease:${replicaId}`;
}
