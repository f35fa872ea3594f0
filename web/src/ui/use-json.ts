import { useLayoutEffect, useState } from "preact/hooks";

/** The server answered, but not with what was asked for. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export async function readJson<Body>(url: string, init?: RequestInit): Promise<Body> {
  const response = await fetch(url, init);
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response.json();
}

export interface Read<Body> {
  body?: Body;
  /** A `Refusal`, or a TypeError for a lost connection, which leaves the last body from the same URL as it was. */
  error?: Error;
}

/** Reads `url`, and again when it or `revision` changes. The last answer stays while the next one is on its way. */
export function useJson<Body>(url: string, revision?: unknown): Read<Body> {
  const [read, setRead] = useState<Read<Body> & { url?: string }>({});
  useLayoutEffect(() => {
    const controller = new AbortController();
    readJson<Body>(url, { signal: controller.signal }).then(
      (body) => setRead({ url, body }),
      (error: Error) => {
        if (controller.signal.aborted) return;
        setRead((last) => (error instanceof Refusal || last.url !== url ? { error } : { ...last, error }));
      },
    );
    return () => controller.abort();
  }, [url, revision]);
  return read;
}
