export function isScalar(value: unknown): value is string | number | boolean {
  return typeof value === "string" || typeof value === "number" || typeof value === "boolean";
}

/** Makes a value, such as a module, on first use, so that a folder pays only for what it holds. */
export function lazy<Value>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= make());
}

/** Works out `compute` again for the same bytes only if `key` differs from the last one that came with them. */
export function memoizedByBytes<Bytes extends Uint8Array, Key, Value>(
  compute: (bytes: Bytes, key: Key) => Value,
): (bytes: Bytes, key: Key) => Value {
  const known = new WeakMap<Bytes, { key: Key; value: Value }>();
  return (bytes, key) => {
    const last = known.get(bytes);
    if (last && last.key === key) return last.value;
    const value = compute(bytes, key);
    known.set(bytes, { key, value });
    return value;
  };
}

/** Whether two words have the same letters, in any order. */
export function areAnagrams(one: string, other: string): boolean {
  return [...one].sort().join("") === [...other].sort().join("");
}
