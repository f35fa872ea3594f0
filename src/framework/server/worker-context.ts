/** A Worker's third parameter. Without it, a call whose client has left is frozen where it stands, and never ends. */
export interface WorkerContext {
  waitUntil?(work: Promise<unknown>): void;
}
