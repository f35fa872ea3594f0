export type Timer = ReturnType<typeof setTimeout>;

const LONGEST_DELAY_MS = 2 ** 31 - 1;

/** A timer that does not keep the process alive. Web runtimes give a number, which has no `unref`. */
export function later(delayMs: number, action: () => void): Timer {
  const timer = setTimeout(action, Math.min(delayMs, LONGEST_DELAY_MS));
  timer.unref?.();
  return timer;
}

export function sleep(delayMs: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, delayMs));
}

/** Waits for `work`, but no longer than the limit. Says whether it finished. */
export function finishesWithin(limitMs: number, work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, limitMs, false);
    work.then(() => resolve(true), reject).finally(() => clearTimeout(timer));
  });
}
