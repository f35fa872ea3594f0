export type { UsageReader } from "./methods.js";
export type { Breakdown, LibraryProblem, LibraryStatus, UsageFigures, UsageReport, UsageRow } from "./types.js";
export { trackUsage, type UsageOptions } from "./usage.js";
