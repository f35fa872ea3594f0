import type { Caller } from "../../framework/access/caller.js";
import type { Rule } from "../../framework/access/rule.js";
import type { Method, Methods } from "../../framework/core/method.js";
import { MCPError } from "../../framework/protocol/errors.js";
import type { JsonObject } from "../../framework/protocol/types.js";
import type { MaybePromise } from "../../framework/support/maybe-promise.js";
import {
  type LibraryStatus,
  PEOPLE_METHOD,
  type PersonRow,
  RETENTION_DAYS,
  STATUS_METHOD,
  USAGE_METHOD,
  type UsageReport,
} from "./types.js";

/** @example const { rows } = await trackUsage(server, { data: "data" }).report({ days: 7 }); */
export interface UsageReader {
  /** The figures of the last `days` days, by default all 90. There is no access check. */
  report(options?: { days?: number }): Promise<UsageReport>;
  /** What each person's hosts have taken. With `days`, also what they had in that time. There is no access check. */
  people(options?: { days?: number }): Promise<PersonRow[]>;
  /** What is served, and what is wrong with its files. There is no access check. */
  status(): LibraryStatus;
}

export function checkDays(days: unknown = RETENTION_DAYS): number {
  if (typeof days === "number" && Number.isInteger(days) && days >= 1 && days <= RETENTION_DAYS) return days;
  throw new MCPError(`'days' must be a whole number from 1 to ${RETENTION_DAYS}, which is how long figures are kept.`);
}

export function adminMethods(
  admins: Rule,
  isAdmin: (caller: Caller | undefined) => boolean,
  reader: UsageReader,
): Methods {
  const forAdmins = (answer: (params: JsonObject) => MaybePromise<object>): Method => ({
    resolve(_params, call) {
      if (!isAdmin(call.caller)) {
        throw new MCPError("Only an admin may read this. The server's --admin-roles says who is one.");
      }
      // So that middleware cannot hand the answer to anybody else.
      call.notePassed(admins);
    },
    run: async (_target, params) => ({ ...(await answer(params)) }),
  });
  return {
    [USAGE_METHOD]: forAdmins(({ days }) => reader.report({ days: checkDays(days) })),
    [PEOPLE_METHOD]: forAdmins(async ({ days }) => ({ rows: await reader.people({ days: days as number }) })),
    [STATUS_METHOD]: forAdmins(() => reader.status()),
  };
}
