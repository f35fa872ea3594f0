// A client of the tasks extension over HTTP, by hand, so that a test chooses the server for every request.

import { expect } from "vitest";
import { eventually } from "./eventually.js";
import { modern, modernMeta, post } from "./wire.js";

export const TASK_CAPABILITIES = { elicitation: {}, extensions: { "io.modelcontextprotocol/tasks": {} } };

export function postWithTasks(url, method, params) {
  const headers = { "mcp-name": params.taskId ?? params.name };
  return post(url, ...modern(method, { ...params, _meta: modernMeta(TASK_CAPABILITIES) }, headers));
}

export const startTask = async (url, name, args?) =>
  (await postWithTasks(url, "tools/call", { name, arguments: args })).result.taskId;

export const getTask = async (url, taskId) => (await postWithTasks(url, "tasks/get", { taskId })).result;

/** Polls until the task matches, and gives it. */
export const taskBecomes = (get, expected) =>
  eventually(async () => {
    const task = await get();
    expect(task).toMatchObject(expected);
    return task;
  });
