import { InvalidArgumentError } from "commander";

const PERIOD_MS = { s: 1000, min: 60_000, h: 3_600_000 };
const UNIT_MS = { ...PERIOD_MS, ms: 1, m: 60_000, d: 86_400_000, w: 604_800_000 };
const UNIT_BYTES = { b: 1, kb: 1000, kib: 1024, mb: 1000 ** 2, mib: 1024 ** 2 };

/** Values that are separated by commas, given by repeating the flag, or both. */
export function list(text: string, earlier: string[] = []): string[] {
  const values = text.split(",").map((value) => value.trim());
  return [...earlier, ...values.filter(Boolean)];
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function positive(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError("Expected a whole number above 0.");
  return Number(text);
}

export function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Expected a port from 0 to 65535.");
  return Number(text);
}

export function size(text: string): number {
  const [, amount, unit = "b"] = /^([1-9]\d{0,9}) ?(b|[km]i?b)?$/.exec(text.toLowerCase()) ?? [];
  if (!amount) throw new InvalidArgumentError("Expected a size such as 65536, 512KiB or 8MiB.");
  return Number(amount) * UNIT_BYTES[unit as keyof typeof UNIT_BYTES];
}

export function rate(text: string): { calls: number; perMs: number } {
  const [, calls, period] = /^([1-9]\d{0,9})\/(s|min|h)$/.exec(text) ?? [];
  if (!calls) throw new InvalidArgumentError("Expected a rate such as 20/s, 600/min or 5000/h.");
  return { calls: Number(calls), perMs: PERIOD_MS[period as keyof typeof PERIOD_MS] };
}

/** In milliseconds. */
export function duration(text: string): number {
  const [, amount, unit] = /^(\d{1,9}(?:\.\d+)?) ?(ms|s|m|min|h|d|w)$/.exec(text) ?? [];
  if (!Number(amount)) throw new InvalidArgumentError("Expected a length of time, such as 30s, 5m, 12h or 30d.");
  return Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS];
}

export function webUrl(text: string): string {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text))
    throw new InvalidArgumentError("Expected an http or https URL.");
  return text;
}
