import { useEffect, useMemo } from "preact/hooks";
import { type Read, Refusal, useJson } from "../../ui/use-json.js";
import { contents, refresh } from "./library.js";

/** Reads one of the catalogue's routes, and again whenever the library has been, or `change` is another. */
export function useCatalogue<Body>(
  route: string,
  parameters: Record<string, string> = {},
  change?: unknown,
): Read<Body> {
  const revision = useMemo(() => ({}), [contents.value, change]);
  const read = useJson<Body>(`catalogue/${route}?${new URLSearchParams(parameters)}`, revision);
  const hasSessionEnded = read.error instanceof Refusal && read.error.status === 401;
  useEffect(() => void (hasSessionEnded && refresh()), [hasSessionEnded]);
  return read;
}
