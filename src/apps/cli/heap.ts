import { setFlagsFromString } from "node:v8";

/**
 * Each release is read once for each channel. By default V8 meets such bursts by growing its heap to four times what is
 * in use. With these settings, it collects instead.
 */
export function keepHeapSmall(): void {
  if (process.versions.bun) return;
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--heap-growing-percent=50");
}

/**
 * Much of what a reading makes stays in use, and V8 would answer by doubling its space for new objects again and again.
 * The setting is put back afterwards, since requests run faster with room to grow.
 */
export async function withoutHeapGrowth<Result>(read: () => Promise<Result>): Promise<Result> {
  if (process.versions.bun) return read();
  setFlagsFromString("--semi-space-growth-factor=1");
  try {
    return await read();
  } finally {
    setFlagsFromString("--semi-space-growth-factor=2");
  }
}
