import type { Rule } from "../access/rule.js";
import type { MCPError } from "../protocol/errors.js";
import type { InputRequest, JsonObject } from "../protocol/types.js";

/** A task as `tasks/get` gives it. */
export interface TaskState extends JsonObject {
  taskId: string;
  status: "working" | "input_required" | "completed" | "failed" | "cancelled";
  statusMessage?: string;
  createdAt: string;
  lastUpdatedAt: string;
  /** From `createdAt`. */
  ttlMs: number;
  pollIntervalMs: number;
  inputRequests?: Record<string, InputRequest>;
  result?: JsonObject;
  error?: JsonObject;
}

export interface TaskRecord {
  readonly state: TaskState;
  readonly callerId: string | undefined;
  /** The rules that its call has passed. Its caller must still pass them. */
  readonly rules: readonly Rule[] | undefined;
}

export function hasEnded({ status }: TaskState): boolean {
  return status !== "working" && status !== "input_required";
}

export function failure({ code, message, data }: MCPError): Partial<TaskState> {
  return { status: "failed", statusMessage: message, inputRequests: undefined, error: { code, message, data } };
}
