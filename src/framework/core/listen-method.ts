// `subscriptions/listen`: how a modern client asks for notifications.

import { hostOfClient } from "../hosts/hosts.js";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import { isStringList, objectParam } from "../protocol/guards.js";
import type { JsonObject } from "../protocol/types.js";
import type { Call } from "./call.js";
import { requireTasks } from "./client.js";
import { type Method, namesNothing } from "./method.js";
import { LIST_KINDS, Subscription, type Subscriptions } from "./subscriptions.js";

export const LISTEN = "subscriptions/listen";

const MOST_URIS = 1000;
const LONGEST_URI = 2048;

/** Gives the filter that the server agrees to. The stream opens afterwards, so it does not count as a call under way. */
export const listenMethod: Method = {
  era: "modern",
  resolve: namesNothing,
  run(_target, { notifications }, _ctx, { client }) {
    const asked = objectParam(notifications, "notifications");
    // Tasks are polled, so `taskIds` is never agreed to.
    if (asked.taskIds !== undefined) requireTasks(client);
    const flags = LIST_KINDS.map((kind) => `${kind}ListChanged`).filter((flag) => asked[flag] === true);
    const agreed: JsonObject = Object.fromEntries(flags.map((flag) => [flag, true]));
    if (asked.resourceSubscriptions !== undefined) {
      agreed.resourceSubscriptions = checkFollowed(asked.resourceSubscriptions);
    }
    return { notifications: agreed };
  },
};

/** Any URI can be followed, so that following tells nothing of what exists. Notifications are what the rules guard. */
export function checkFollowed(uris: unknown): string[] {
  if (isStringList(uris) && uris.length <= MOST_URIS && uris.every((uri) => uri.length <= LONGEST_URI)) return uris;
  throw new MCPError(
    `A client can follow at most ${MOST_URIS} resources, each a URI of at most ${LONGEST_URI} characters.`,
  );
}

export function startListening(subscriptions: Subscriptions, call: Call, { notifications }: JsonObject): void {
  const { id, caller, transport, text } = call;
  const agreed = objectParam(notifications, "notifications");
  subscriptions.checkRoom(caller, text.length);
  const stream = transport.stream();
  if (!stream) throw new MCPError(ErrorCode.InvalidRequest, `${LISTEN} needs text/event-stream in the Accept header.`);

  const lists = LIST_KINDS.filter((kind) => agreed[`${kind}ListChanged`]);
  const subscription = new Subscription(stream, caller, lists, id, transport.scope);
  subscription.isOfHost = hostOfClient(call.client.info.name) !== undefined;
  if (isStringList(agreed.resourceSubscriptions)) subscription.uris = new Set(agreed.resourceSubscriptions);
  subscription.notify("notifications/subscriptions/acknowledged", { notifications: agreed });
  subscriptions.add(subscription);
  subscriptions.weigh(subscription);
}
