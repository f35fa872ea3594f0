import { type Logger, loggerOf } from "./logger.js";
import { later } from "./timers.js";

const WINDOW_MS = 60_000;

/**
 * A logger for lines that callers can cause at will. Each message is logged `linesPerMinute` times a minute. The rest
 * are counted, and told in one line with the field `unlogged`. Messages must be constants: details go in the fields.
 */
export function sparingLogger(logger: Logger, linesPerMinute = 10): Logger {
  const windows = new Map<string, { count: number; endsAt: number }>();

  return loggerOf((level, fields, message) => {
    const closeWindow = (): void => {
      const unlogged = (windows.get(message)?.count ?? 0) - linesPerMinute;
      windows.delete(message);
      if (unlogged > 0) logger[level]({ unlogged }, message);
    };
    // A web runtime may drop the timer along with the request that set it.
    if (Date.now() >= (windows.get(message)?.endsAt ?? 0)) closeWindow();

    const window = windows.get(message) ?? { count: 0, endsAt: Date.now() + WINDOW_MS };
    windows.set(message, window);
    window.count++;
    if (window.count <= linesPerMinute) logger[level](fields, message);
    else if (window.count === linesPerMinute + 1) {
      later(window.endsAt - Date.now(), () => windows.get(message) === window && closeWindow());
    }
  });
}
