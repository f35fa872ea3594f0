// Anything can be thrown, and to read it may throw again: a getter, a Proxy, an object with no prototype.

/** The message of whatever was thrown. It never throws itself. */
export function messageOf(thrown: unknown): string {
  return readOr("Something was thrown that cannot be read", () => {
    if (typeof thrown !== "object" || thrown === null) return thrown;
    return (thrown as { message?: unknown }).message ?? "An object with no message was thrown";
  });
}

/** The code of a system error, such as "ENOENT". */
export function codeOf(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}

/** What `read` gives, as text, or `fallback` if it throws. */
export function readOr(fallback: string, read: () => unknown): string {
  try {
    return String(read());
  } catch {
    return fallback;
  }
}

/** Throws the complaint unless `isRight`. */
export function must(isRight: boolean, complaint: string): asserts isRight {
  if (!isRight) throw new Error(complaint);
}
