import type { ClientCapabilityChecker } from "../definitions/context.js";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import { isObject, logLevelParam, objectParam } from "../protocol/guards.js";
import type { ClientCapabilities, Implementation, JsonObject, LogLevel } from "../protocol/types.js";
import { MetaKey, MODERN_VERSION, TASKS_EXTENSION } from "../protocol/versions.js";
import type { MaybePromise } from "../support/maybe-promise.js";

/** What the client says of itself, in either era. */
export interface Client {
  /** Whether it speaks revision 2026-07-28, and so describes itself in each request and not in `initialize`. */
  readonly isModern: boolean;
  /** The protocol revision, if it has named one. */
  readonly version: string | undefined;
  readonly info: Partial<Implementation>;
  readonly capabilities: ClientCapabilities;
  /** The least severe level that it wants, if any. It is asked at most once a call. */
  logLevel(scope: string | undefined): MaybePromise<LogLevel | undefined>;
}

export class ModernClient implements Client {
  readonly isModern = true;
  readonly version = MODERN_VERSION;
  readonly info: Partial<Implementation>;
  readonly capabilities: ClientCapabilities;
  readonly #logLevel: LogLevel | undefined;

  constructor(meta: JsonObject) {
    const capabilities = meta[MetaKey.capabilities];
    if (!isObject(capabilities)) throw missingMeta(MetaKey.capabilities);
    const logLevel = meta[MetaKey.logLevel];
    this.info = objectParam(meta[MetaKey.clientInfo], MetaKey.clientInfo);
    this.capabilities = capabilities;
    this.#logLevel = logLevel === undefined ? undefined : logLevelParam(logLevel);
  }

  logLevel(): LogLevel | undefined {
    return this.#logLevel;
  }
}

export function missingMeta(key: string): MCPError {
  return new MCPError(`The request's _meta must have '${key}'.`);
}

/** The extension is for the modern revision. The tasks of 2025-11-25 are another design, and are not offered. */
export function takesTasks({ isModern, capabilities }: Client): boolean {
  return isModern && isObject(capabilities.extensions?.[TASKS_EXTENSION]);
}

export function requireTasks(client: Client): void {
  if (takesTasks(client)) return;
  const message = `This request needs a client that can follow tasks (the extension '${TASKS_EXTENSION}').`;
  const requiredCapabilities = { extensions: { [TASKS_EXTENSION]: {} } };
  throw new MCPError(ErrorCode.MissingClientCapability, message, { requiredCapabilities });
}

/** The client as a program sees it. */
export function checkerOf({ capabilities, info }: Client): ClientCapabilityChecker {
  return {
    can: (capability) => !!ownValue(capabilities, capability),
    capabilities: () => capabilities,
    info: () => info,
    extension: (id) => ownValue(capabilities.extensions ?? {}, id),
  };
}

function ownValue<T>(record: Record<string, T>, key: string): T | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}
