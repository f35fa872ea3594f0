import { MCPError } from "./errors.js";
import { type JsonObject, LOG_LEVELS, type LogLevel, type RequestId } from "./types.js";

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isStringList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}

export function isRequestId(value: unknown): value is RequestId {
  return typeof value === "string" || Number.isSafeInteger(value);
}

export const EMPTY: JsonObject = Object.freeze({});

export function stringParam(value: unknown, name: string): string {
  if (typeof value === "string") return value;
  throw new MCPError(`The parameter '${name}' must be a string.`);
}

/** An object parameter that may be left out. */
export function objectParam(value: unknown, name: string): JsonObject {
  if (isObject(value)) return value;
  if (value === undefined || value === null) return EMPTY;
  throw new MCPError(`The parameter '${name}' must be an object.`);
}

export function logLevelParam(value: unknown): LogLevel {
  if (LOG_LEVELS.includes(value as LogLevel)) return value as LogLevel;
  throw new MCPError(`The log level must be one of: ${LOG_LEVELS.join(", ")}.`);
}
