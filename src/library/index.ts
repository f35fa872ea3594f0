export { type CheckOptions, checkPrompts } from "./check.js";
export type { ProblemId } from "./formats/problem-ids.js";
export type { LoadReport, Problem, ReleaseReport } from "./formats/report.js";
export { type LoadedPrompts, type LoadOptions, loadPrompts } from "./load.js";
export { librariesOf } from "./reader/publisher.js";
