import { setTimeout as sleep } from "node:timers/promises";
import { ErrorCode, error, MCPError } from "cuecard";
import { z } from "zod";

const ask = (ctx, key, shape) => ctx.elicit(key, { message: `Give the ${key}`, schema: z.object(shape) });
const askName = (ctx) => ask(ctx, "user_name", { name: z.string() });

/** The tools that the scenarios of the tasks extension call. */
export function addTasks(server) {
  const tool = (name, settings, handler) =>
    server.tool({ name, description: `The suite's ${name}`, ...settings }, handler);

  tool("greet", { schema: z.object({ name: z.string() }) }, ({ name }) => `Hello, ${name}!`);
  tool("slow_compute", { task: true, schema: z.object({ seconds: z.number() }) }, ({ seconds }, { signal }) =>
    sleep(seconds * 1000, "Computed.", { signal }),
  );
  tool("failing_job", { task: "required" }, () => sleep(1000, error("The job failed, as it should.")));
  tool("protocol_error_job", { task: true }, () => {
    throw new MCPError(ErrorCode.InternalError, "The job broke, as it should.");
  });
  tool("confirm_delete", { task: true }, async (_, ctx) => {
    const { content } = await ask(ctx, "confirmation", { confirm: z.boolean() });
    return content?.confirm ? "Deleted." : "Kept.";
  });
  tool("multi_input", { task: true }, async (_, ctx) => {
    const [name, consent] = await Promise.all([askName(ctx), ask(ctx, "confirmation", { confirm: z.boolean() })]);
    return `${name.content?.name}: ${consent.content?.confirm}`;
  });

  // Middleware runs before there is a task, so it asks in the request. The handler then finds the answer there.
  tool("test_tool_with_task", { task: "required" }, async (_, ctx) => `Hello, ${(await askName(ctx)).content?.name}!`);
  server.use("tools/call", async ({ params, ctx }, next) => {
    if (params.name === "test_tool_with_task") await askName(ctx);
    return next();
  });
}
