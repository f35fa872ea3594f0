import { paint } from "./output.js";

const QUIET_MS = 400;
const REDRAW_MS = 80;
/** Where a line cannot be redrawn, as in a log. */
const NEW_LINE_MS = 5000;
const BAR_WIDTH = 24;
const CLEAR_LINE = "\r\u001b[K";

/** A line on stderr that shows how far a job is. A quick job shows nothing. */
export class ProgressLine {
  readonly #redraws = process.stderr.isTTY && process.env.TERM !== "dumb";
  #nextAt = performance.now() + (this.#redraws ? QUIET_MS : NEW_LINE_MS);
  #isShown = false;

  show(label: string, done: number, total: number): void {
    if (performance.now() < this.#nextAt) return;
    this.#nextAt = performance.now() + (this.#redraws ? REDRAW_MS : NEW_LINE_MS);
    this.#isShown = this.#redraws;
    const filled = Math.round((BAR_WIDTH * done) / total);
    const bar =
      paint("cyan", "━".repeat(filled), process.stderr) + paint("dim", "─".repeat(BAR_WIDTH - filled), process.stderr);
    const figures = `${done} of ${total}`;
    process.stderr.write(this.#redraws ? `${CLEAR_LINE}${label.padEnd(9)} ${bar} ${figures}` : `${label} ${figures}\n`);
  }

  clear(): void {
    if (this.#isShown) process.stderr.write(CLEAR_LINE);
    this.#isShown = false;
  }
}
