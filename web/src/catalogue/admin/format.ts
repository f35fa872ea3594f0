import { HOSTS } from "../../../../src/framework/hosts/hosts.js";
import { DAY_MS, utcDay } from "../../../../src/operations/usage/days.js";
import type { Breakdown } from "../../../../src/operations/usage/types.js";

const days = new Intl.DateTimeFormat("en", { day: "numeric", month: "short", timeZone: "UTC" });

/** "Jan 2", for a day or a time in ISO 8601. */
export function dayText(iso: string): string {
  return days.format(new Date(iso));
}

/** "Jan 2, 14:05 UTC". */
export function timeText(iso: string): string {
  return `${dayText(iso)}, ${new Date(iso).toISOString().slice(11, 16)} UTC`;
}

export function hostTitle(id: string): string {
  return HOSTS.find((host) => host.id === id)?.title ?? id;
}

export function numberText(count: number): string {
  return count.toLocaleString("en");
}

/** Each day of a period, also those with no use. */
export function daysOf({ from, to }: { from: string; to: string }): string[] {
  const length = (Date.parse(to) - Date.parse(from)) / DAY_MS + 1;
  return Array.from({ length }, (_, index) => utcDay(Date.parse(from) + index * DAY_MS));
}

export function largestFirst(breakdown: Breakdown): [string, number][] {
  return Object.entries(breakdown).sort((a, b) => b[1] - a[1]);
}
