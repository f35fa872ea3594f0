// The tasks extension's methods. All that is behind them loads with the first task.

import type { Call } from "../core/call.js";
import { requireTasks } from "../core/client.js";
import type { Method, Methods } from "../core/method.js";
import type { Result } from "../protocol/encode.js";
import { objectParam, stringParam } from "../protocol/guards.js";
import type { JsonObject } from "../protocol/types.js";
import type { Tasks, TasksParts } from "./tasks.js";

export const TASK_METHOD_NAMES = ["tasks/get", "tasks/update", "tasks/cancel"];

export class LazyTasks {
  readonly #parts: TasksParts;
  #tasks: Promise<Tasks> | undefined;

  constructor(parts: TasksParts) {
    this.#parts = parts;
  }

  methods(): Methods {
    return {
      "tasks/get": this.#method((tasks, taskId, call) => tasks.get(taskId, call)),
      "tasks/update": this.#method((tasks, taskId, call, { inputResponses }) =>
        tasks.steer({ taskId, answers: objectParam(inputResponses, "inputResponses") }, call),
      ),
      "tasks/cancel": this.#method((tasks, taskId, call) => tasks.steer({ taskId }, call)),
    };
  }

  async start(call: Call): Promise<void> {
    await (await this.#load()).start(call);
  }

  async close(): Promise<void> {
    await (await this.#tasks)?.close();
  }

  #method(run: (tasks: Tasks, taskId: string, call: Call, params: JsonObject) => Promise<Result>): Method<string> {
    return {
      era: "modern",
      resolve(params, call) {
        requireTasks(call.client);
        return stringParam(params.taskId, "taskId");
      },
      run: async (taskId, params, _ctx, call) => run(await this.#load(), taskId, call, params),
    };
  }

  #load(): Promise<Tasks> {
    this.#tasks ??= import("./tasks.js").then(({ Tasks }) => new Tasks(this.#parts));
    return this.#tasks;
  }
}
