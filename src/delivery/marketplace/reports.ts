// What Cuecard's hook sends to `/hosts/HOST/usage`.

import { isObject } from "../../framework/protocol/guards.js";
import { HttpError } from "../../framework/transport/http/http-error.js";
import type { HttpTransport } from "../../framework/transport/http/http-transport.js";
import { MessageTooLarge } from "../../framework/transport/message.js";
import type { Report } from "../../operations/usage/uses.js";

const MOST_BYTES = 4096;
const KINDS: readonly unknown[] = ["prompt", "skill", "subagent"];
const DIGEST = /^sha256:[\da-f]{64}$/;

export async function readReport(transport: HttpTransport): Promise<Report> {
  const bytes = await transport.readBytes(MOST_BYTES).catch((error) => {
    throw error instanceof MessageTooLarge ? new HttpError(413, `The body is over ${MOST_BYTES} bytes.`) : error;
  });
  const body: unknown = await new Response(Buffer.from(bytes)).json().catch(() => undefined);
  const { kind, name, version } = isObject(body) ? body : ({} as Record<string, unknown>);
  if (!KINDS.includes(kind) || typeof name !== "string" || typeof version !== "string" || !DIGEST.test(version)) {
    throw new HttpError(400, "A report is JSON with an item's 'kind', 'name' and 'version'.");
  }
  return { kind: kind as Report["kind"], name, version };
}
