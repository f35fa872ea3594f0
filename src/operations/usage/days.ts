// A day is its UTC date, such as "2027-01-02", so days sort as text.

import { RETENTION_DAYS } from "./types.js";

export const DAY_MS = 86_400_000;
/** After a jump that may be a wrong clock, nothing is deleted for this long. */
export const DAYS_TO_TRUST_CLOCK = 7;

export function utcDay(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

/** In ISO 8601. */
export function daysAgo(days: number): string {
  return new Date(Date.now() - days * DAY_MS).toISOString();
}

/** The first of the last `count` days. */
export function firstOfLast(count: number): string {
  return utcDay(Date.now() - (count - 1) * DAY_MS);
}

/** From the oldest to today. */
export function retainedDays(): string[] {
  return Array.from({ length: RETENTION_DAYS }, (_, index) => firstOfLast(RETENTION_DAYS - index));
}

/** How much longer a day's figures are kept. */
export function lifeLeftMs(day: string): number {
  return Date.parse(day) + RETENTION_DAYS * DAY_MS - Date.now();
}
