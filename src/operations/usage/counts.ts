import type { Breakdown } from "./types.js";

/** Stands for whatever is past a bound. */
export const OTHER = "other";

/** Uses by host, version or day. It is a Map, since a client may call itself `__proto__`. */
export class Counts extends Map<string, number> {
  add(key: string, amount: number): void {
    this.set(key, (this.get(key) ?? 0) + amount);
  }

  addAll(other: Breakdown): void {
    for (const [key, amount] of Object.entries(other)) this.add(key, amount);
  }

  /** Keeps the largest counts, in falling order, and adds up the rest under "other". */
  largest(most: number): Breakdown {
    const kept = new Counts();
    for (const [key, amount] of [...this].sort(([, a], [, b]) => b - a)) {
      kept.add(kept.size < most ? key : OTHER, amount);
    }
    return Object.fromEntries(kept);
  }
}

/** Lets the first `most` distinct names through, and calls the rest "other". */
export function firstNames(most: number): (name: string) => string {
  const known = new Set<string>();
  return (name) => {
    if (known.size < most) known.add(name);
    return known.has(name) ? name : OTHER;
  };
}
