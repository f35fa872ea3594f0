export type { UsageReader } from "./methods.js";
export type {
  Breakdown,
  Holding,
  LibraryProblem,
  LibraryStatus,
  PersonRow,
  UsageFigures,
  UsageReport,
  UsageRow,
} from "./types.js";
export { trackUsage, type UsageOptions } from "./usage.js";
