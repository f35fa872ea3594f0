import { ErrorCode, MCPError } from "../protocol/errors.js";
import type { Store } from "./cluster.js";

interface StoredValue {
  value: string | string[];
  expiresAt: number;
  size: number;
}

const CLAIMED = "";
const CAPACITY = 32 * 2 ** 20;
const ENTRY_OVERHEAD = 200;
const LARGE_ENTRY = 2048;
const SWEEP_MS = 60_000;

/** The store of a lone process. When it is full, the entries written longest ago give way, but for claims. */
export class MemoryStore implements Store {
  readonly #entries = new Map<string, StoredValue>();
  #size = 0;
  #sweepAt = 0;

  async get(key: string): Promise<string | undefined> {
    return this.#read(key) as string | undefined;
  }

  async set(key: string, value: string, ttlMs: number): Promise<void> {
    this.#write(key, value, ttlMs);
  }

  async claim(key: string, ttlMs: number): Promise<boolean> {
    if (this.#read(key) !== undefined) return false;
    this.#write(key, CLAIMED, ttlMs);
    return true;
  }

  async delete(key: string): Promise<void> {
    this.#remove(key);
  }

  async members(key: string): Promise<string[]> {
    return this.#members(key);
  }

  async addMember(key: string, member: string, ttlMs: number): Promise<void> {
    this.#write(key, [...this.#members(key, member), member], ttlMs);
  }

  async removeMember(key: string, member: string): Promise<void> {
    const entry = this.#entries.get(key);
    if (entry) this.#write(key, this.#members(key, member), entry.expiresAt - Date.now());
  }

  async increment(key: string, amount: number, ttlMs: number): Promise<{ total: number; ttlMs: number }> {
    const counted = this.#read(key);
    const leftMs = counted === undefined ? ttlMs : (this.#entries.get(key) as StoredValue).expiresAt - Date.now();
    const total = Number(counted ?? 0) + amount;
    this.#write(key, String(total), leftMs);
    return { total, ttlMs: leftMs };
  }

  #members(key: string, except?: string): string[] {
    return ((this.#read(key) ?? []) as string[]).filter((member) => member !== except);
  }

  #read(key: string): StoredValue["value"] | undefined {
    const entry = this.#entries.get(key);
    return entry && entry.expiresAt > Date.now() ? entry.value : undefined;
  }

  #write(key: string, value: StoredValue["value"], ttlMs: number): void {
    const now = Date.now();
    const size = [value].flat().reduce((sum, text) => sum + text.length, key.length + ENTRY_OVERHEAD);
    if (size > CAPACITY / 2) throw new MCPError(ErrorCode.Unavailable, "The value is too large to store.");
    this.#remove(key);
    if (this.#size + size > CAPACITY || now > this.#sweepAt) this.#sweep(now, 0.9 * CAPACITY - size);
    if (this.#size + size > CAPACITY)
      throw new MCPError(ErrorCode.Unavailable, "The store is full. Try again shortly.");
    this.#entries.set(key, { value, expiresAt: now + ttlMs, size });
    this.#size += size;
  }

  /** Large entries go first: they are stored results, which can be made again. */
  #sweep(now: number, wantedSize: number): void {
    this.#sweepAt = now + SWEEP_MS;
    for (const [key, { expiresAt }] of this.#entries) if (expiresAt <= now) this.#remove(key);
    for (const leastSize of [LARGE_ENTRY, 0]) {
      for (const [key, { size, value }] of this.#entries) {
        if (this.#size > wantedSize && size > leastSize && value !== CLAIMED) this.#remove(key);
      }
    }
  }

  #remove(key: string): void {
    this.#size -= this.#entries.get(key)?.size ?? 0;
    this.#entries.delete(key);
  }
}
