import type { JSX } from "preact";
import type { Breakdown } from "../../../../src/operations/usage/types.js";
import { counted } from "../../ui/counted.js";
import { dayText, largestFirst, numberText } from "./format.js";

const MOST_BARS = 8;

interface DailyProps {
  days: string[];
  byDay: Breakdown;
}

/** A column for each day. A screen reader gets them as a list. */
export function DailyChart({ days, byDay }: DailyProps): JSX.Element {
  const top = roundedUp(Math.max(...Object.values(byDay), 1));
  return (
    <div class="daily">
      <div class="scale" aria-hidden="true">
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{numberText(value)}</span>
        ))}
      </div>
      <ol aria-label="Uses by day">
        {days.map((day) => {
          const label = `${dayText(day)}: ${counted(byDay[day] ?? 0, "use")}`;
          return (
            <li key={day} aria-label={label} title={label}>
              <Column count={byDay[day]} top={top} />
            </li>
          );
        })}
      </ol>
      <div class="axis" aria-hidden="true">
        {[0, days.length >> 1, -1].map((index) => (
          <span key={index}>{dayText(days.at(index) ?? "")}</span>
        ))}
      </div>
    </div>
  );
}

/** The same at the size of a word, to show a trend. */
export function Sparkline({ days, byDay }: DailyProps): JSX.Element {
  const top = Math.max(...Object.values(byDay), 1);
  return (
    <span class="sparkline" aria-hidden="true">
      {days.map((day) => (
        <Column key={day} count={byDay[day]} top={top} />
      ))}
    </span>
  );
}

function Column({ count = 0, top }: { count?: number; top: number }): JSX.Element {
  return <i class={count > 0 ? "used" : undefined} style={{ height: `${(100 * count) / top}%` }} />;
}

/** An even number with one or two digits that are not 0, so that its half is whole. */
function roundedUp(value: number): number {
  const step = 2 * 10 ** Math.max(0, Math.floor(Math.log10(value / 4)));
  return Math.ceil(value / step) * step;
}

interface SharesProps {
  label: string;
  breakdown: Breakdown;
  nameOf: (key: string) => string;
}

/** A bar for each of the largest parts, and one for the rest. */
export function Shares({ label, breakdown, nameOf }: SharesProps): JSX.Element {
  const sorted = largestFirst(breakdown).map(([key, count]): [string, number] => [nameOf(key), count]);
  const rest = sorted.splice(MOST_BARS).reduce((sum, [, count]) => sum + count, 0);
  const bars = rest > 0 ? [...sorted, ["The rest", rest] as const] : sorted;
  const top = Math.max(...bars.map(([, count]) => count));
  return (
    <dl class="shares" aria-label={label}>
      {bars.map(([name, count], index) => (
        <div key={index}>
          <dt title={name}>{name}</dt>
          <dd>{numberText(count)}</dd>
          <dd class="bar" aria-hidden="true" style={{ width: `${(100 * count) / top}%` }} />
        </div>
      ))}
    </dl>
  );
}
