import type { Detail } from "../../../../src/apps/cli/dev/contract.js";
import type { ItemKey } from "../../call/item.js";
import { useDev } from "./use-dev.js";

export function useDetail({ kind, key }: ItemKey): Detail | undefined {
  return useDev<Detail>(`detail?${new URLSearchParams({ kind, key })}`);
}
