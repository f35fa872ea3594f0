const VALUE_BYTES = 64;
/** One such character makes an engine keep the whole string at two bytes a character. */
const WIDE = /[\u0100-\uffff]/;

/** About how much of the heap a parsed JSON value takes. */
export function heapBytesOf(value: unknown): number {
  if (typeof value === "string") return VALUE_BYTES + value.length * (WIDE.test(value) ? 2 : 1);
  if (typeof value !== "object" || value === null) return VALUE_BYTES / 4;
  const parts = Array.isArray(value) ? value : Object.entries(value).flat();
  return parts.reduce((sum: number, part) => sum + heapBytesOf(part), VALUE_BYTES);
}
