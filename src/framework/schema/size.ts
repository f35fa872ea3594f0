// A validator makes an issue for every bad value, so millions of them in one message would exhaust the heap.

import type { StandardSchemaV1 } from "@standard-schema/spec";

export const MOST_VALUES = 250_000;

/** Counts the values in a tree, and stops soon after `limit`. */
export function countValues(tree: unknown, limit: number): number {
  if (typeof tree !== "object" || tree === null) return 1;
  let count = 1;
  if (Array.isArray(tree)) {
    for (let index = 0; index < tree.length && count <= limit; index++)
      count += countValues(tree[index], limit - count);
  } else {
    for (const key in tree)
      if (count <= limit) count += countValues((tree as Record<string, unknown>)[key], limit - count);
  }
  return count;
}

export function tooManyValues(limit: number): StandardSchemaV1.FailureResult {
  return { issues: [{ message: `they hold more than ${limit} values` }] };
}
