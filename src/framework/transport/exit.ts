// Ends the process cleanly when it is told to stop.

const SIGNALS = ["SIGTERM", "SIGINT"] as const;

const closers = new Set<() => Promise<void>>();

/** Closes every server in the process, then exits, whatever timers or sockets the program still has. */
export async function closeAllAndExit(): Promise<never> {
  await closeAll();
  process.exit();
}

function closeAll(): Promise<unknown> {
  return Promise.allSettled([...closers].map((close) => close()));
}

function onSignal(signal: NodeJS.Signals): void {
  // A second signal finds no handler, and ends the process at once.
  for (const each of SIGNALS) process.off(each, onSignal);
  // A program with a handler of its own decides when to exit.
  void (process.listenerCount(signal) > 0 ? closeAll() : closeAllAndExit());
}

/** Gives a function that undoes it. */
export function closeOnSignal(close: () => Promise<void>): () => void {
  // First in line, so that the program's `once` handlers are still there to be counted.
  if (closers.size === 0) for (const signal of SIGNALS) process.prependListener(signal, onSignal);
  closers.add(close);
  return () => {
    closers.delete(close);
    if (closers.size === 0) for (const signal of SIGNALS) process.off(signal, onSignal);
  };
}
