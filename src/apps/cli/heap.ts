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
