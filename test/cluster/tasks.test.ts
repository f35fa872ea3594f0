import { describe, expect, test } from "vitest";
import { eventually } from "../support/eventually.js";
import { getTask, postWithTasks, startTask, taskBecomes } from "../support/tasks.js";
import { accept, cableTo, inspector, needs, ownRedis, replica, replicaProcess, replicas } from "./support.js";

describe("tasks on replicas", needs("redis-server"), () => {
  const becomes = (url, taskId, expected) => taskBecomes(() => getTask(url, taskId), expected);
  const answer = (url, taskId, key, text) =>
    postWithTasks(url, "tasks/update", { taskId, inputResponses: { [key]: accept(text) } });

  test("any replica reads, answers and cancels a task, and Redis cannot read it", async () => {
    const redis = await ownRedis();
    const [a, b, c] = await replicas(redis, 3);
    const order = await startTask(a.url, "order");
    await becomes(b.url, order, { inputRequests: { size: {} } });
    await answer(b.url, order, "size", "large");
    expect((await getTask(c.url, order)).inputRequests?.size).toBeUndefined();
    await becomes(c.url, order, { inputRequests: { colour: {} } });
    await answer(a.url, order, "colour", "red");
    const done = await becomes(b.url, order, { result: { content: [{ text: "large red" }] } });
    expect(await getTask(a.url, order)).toMatchObject({ ...done, _meta: {} });
    expect(await (await inspector(redis)).get(`cuecard:task:${order}`)).not.toContain("large red");

    const work = await startTask(a.url, "work", { tag: "long", ms: 60_000 });
    await postWithTasks(b.url, "tasks/cancel", { taskId: work });
    expect((await getTask(c.url, work)).status).toBe("cancelled");
    expect(a.effects).toEqual(["reserved", "ordered", "began long", "aborted long"]);
  });

  test("a task whose replica has died fails plainly, and a finished one keeps its result", async () => {
    const redis = await ownRedis();
    const [doomed, survivor] = await Promise.all([replicaProcess({ REDIS_URL: redis.url }), replica(redis)]);
    const short = await startTask(doomed.url, "work", { tag: "short", ms: 1 });
    const long = await startTask(doomed.url, "work", { tag: "long", ms: 60_000 });
    await becomes(survivor.url, short, { status: "completed" });
    await doomed.stop();

    // The lease would run out by itself.
    const client = await inspector(redis);
    const [lease] = await client.keys("cuecard:task-lease:*");
    expect(await client.pTTL(lease)).toBeLessThanOrEqual(15_000);
    await client.pExpire(lease, 1);
    const { error } = await becomes(survivor.url, long, { status: "failed" });
    expect(error).toMatchObject({ code: 503, message: expect.stringContaining("The replica that ran this task") });
    expect((await getTask(survivor.url, short)).status).toBe("completed");
  });

  test("a replica that shuts down says so of its tasks", async () => {
    const [a, b] = await replicas(await ownRedis(), 2, { limits: { shutdownMs: 0 } });
    const taskId = await startTask(a.url, "work", { tag: "long", ms: 60_000 });
    await a.close();
    expect((await getTask(b.url, taskId)).statusMessage).toContain("limits.shutdownMs");
  });

  test("without Redis no task begins, and one that ends meanwhile is shared afterwards", async () => {
    const redis = await ownRedis();
    const cable = await cableTo(redis);
    const [cut, other] = await Promise.all([replica(cable), replica(redis)]);
    const taskId = await startTask(cut.url, "work", { tag: "long", ms: 60_000 });
    cable.cut();

    const refused = await postWithTasks(cut.url, "tools/call", { name: "work", arguments: { tag: "new", ms: 1 } });
    expect(refused.error.message).toContain("needs Redis");
    await postWithTasks(cut.url, "tasks/cancel", { taskId });
    await eventually(() => expect(cut.effects).toEqual(["began long", "aborted long"]));
    cable.mend();
    await becomes(other.url, taskId, { status: "cancelled" });
  });
});
