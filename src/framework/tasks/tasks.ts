import type { RuleCheck } from "../access/rule.js";
import type { Bus } from "../cluster/bus.js";
import type { Cluster } from "../cluster/cluster.js";
import { requireRules } from "../core/asking/resumption.js";
import type { Seal } from "../core/asking/seal.js";
import type { Call } from "../core/call.js";
import type { Result } from "../protocol/encode.js";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import type { JsonObject } from "../protocol/types.js";
import { shorten } from "../support/text.js";
import { sleep } from "../support/timers.js";
import { SharedTasks } from "./shared-tasks.js";
import { hasEnded, type TaskState } from "./state.js";
import { Task, type TaskParts } from "./task.js";

export interface TasksParts extends TaskParts {
  readonly cluster: Cluster | undefined;
  readonly bus: Bus;
  readonly seal: Seal;
  readonly allows: RuleCheck;
}

/** What a client wants of its task: to take these answers or, with none, to stop. */
interface Steering {
  taskId: string;
  answers?: JsonObject;
}

const STEERING_CHECKS = 100;
const BETWEEN_CHECKS_MS = 25;

/** The tasks of this process, and through the cluster those of the other replicas. */
export class Tasks {
  readonly #own = new Map<string, Task>();
  readonly #parts: TasksParts;
  readonly #shared: SharedTasks | undefined;

  constructor(parts: TasksParts) {
    this.#parts = parts;
    this.#shared = parts.cluster && new SharedTasks(parts.cluster, parts.seal);
    parts.bus.on("steered", (steering) => this.#steerOwn(steering));
  }

  /** Answers the request with a new task, as which the call goes on. A call that is one already stays as it is. */
  async start(call: Call): Promise<void> {
    if (call.task) return;
    const task = new Task(call, this.#parts, this.#events);
    this.#own.set(task.state.taskId, task);
    try {
      await this.#shared?.add(task);
      if (call.stopReason) throw call.stopReason;
    } catch (error) {
      task.discard();
      throw error;
    }
    // Middleware may have answered meanwhile, or have called `next()` twice.
    if (call.hasEnded || call.task) task.discard();
    else call.continueAs(task, { resultType: "task", ...task.state });
  }

  async get(taskId: string, call: Call): Promise<TaskState> {
    const record = this.#own.get(taskId) ?? (await this.#shared?.read(taskId));
    if (!record || record.callerId !== call.caller?.id) throw unknownTask(taskId);
    requireRules(record.rules, call, this.#parts.allows);
    return record.state;
  }

  /** The bus can lose a message, so this is acknowledged only once every replica can see its effect. */
  async steer(steering: Steering, call: Call): Promise<Result> {
    const { taskId } = steering;
    if (hasHeeded(await this.get(taskId, call), steering)) return {};
    if (this.#own.has(taskId)) this.#steerOwn(steering);
    else await this.#parts.bus.tellOthers("steered", steering);
    if (!this.#shared) return {};

    for (let check = 0; check < STEERING_CHECKS; check++) {
      await sleep(BETWEEN_CHECKS_MS);
      const record = await this.#shared.read(taskId);
      if (!record || hasHeeded(record.state, steering)) return {};
    }
    throw new MCPError(ErrorCode.Unavailable, "The replica that runs this task did not answer. Try again shortly.");
  }

  async close(): Promise<void> {
    await this.#shared?.close();
  }

  readonly #events = {
    onChange: (task: Task): void => this.#shared?.update(task),
    onGone: (task: Task): void => {
      this.#own.delete(task.state.taskId);
      void this.#shared?.remove(task);
    },
  };

  #steerOwn({ taskId, answers }: Steering): void {
    const task = this.#own.get(taskId);
    if (answers) task?.answer(answers);
    else task?.cancel();
  }
}

function hasHeeded(state: TaskState, { answers }: Steering): boolean {
  if (!answers) return hasEnded(state);
  return Object.keys(state.inputRequests ?? {}).every((key) => !Object.hasOwn(answers, key));
}

/** Another caller's task is as unknown as one that never was. */
function unknownTask(taskId: string): MCPError {
  const causes = "It may have expired (limits.taskMs), or given way when memory was short (limits.heldBytes).";
  return new MCPError(`Unknown task '${shorten(taskId)}'. ${causes}`);
}
