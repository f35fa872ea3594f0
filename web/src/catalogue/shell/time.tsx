import type { JSX } from "preact";

const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const UNITS: [Intl.RelativeTimeFormatUnit, milliseconds: number][] = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
];

/** "3 hours ago" or "in 6 days", for a time in ISO 8601. */
export function RelativeTime({ time }: { time: string }): JSX.Element {
  const ahead = Date.parse(time) - Date.now();
  const [unit, length = 1] = UNITS.find(([, each]) => Math.abs(ahead) >= each) ?? [];
  return (
    <time dateTime={time} title={new Date(time).toLocaleString()}>
      {unit ? relative.format(Math.round(ahead / length), unit) : "just now"}
    </time>
  );
}
