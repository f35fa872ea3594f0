import type { Sample } from "./exposition.js";

/** In seconds. A file's prompt takes well under a millisecond, and a call that asks can take minutes. */
const BOUNDS = [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, Number.POSITIVE_INFINITY];

export class Durations {
  readonly #buckets = BOUNDS.map((bound) => ({ bound, count: 0 }));
  #sum = 0;

  add(seconds: number): void {
    this.#sum += seconds;
    for (const bucket of this.#buckets) if (seconds <= bucket.bound) bucket.count++;
  }

  samples(labels: Record<string, string>): Sample[] {
    const buckets = this.#buckets.map(({ bound, count }) => ({
      suffix: "_bucket",
      labels: { ...labels, le: Number.isFinite(bound) ? String(bound) : "+Inf" },
      value: count,
    }));
    const count = buckets.at(-1)?.value ?? 0;
    return [...buckets, { suffix: "_sum", labels, value: this.#sum }, { suffix: "_count", labels, value: count }];
  }
}
