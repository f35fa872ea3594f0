// The bodies that hosts send: git's requests, and the reports of Cuecard's hook.

import { gunzipSync } from "node:zlib";
import { isObject } from "../../framework/protocol/guards.js";
import { HttpError } from "../../framework/transport/http/http-error.js";
import type { HttpTransport } from "../../framework/transport/http/http-transport.js";
import { MessageTooLarge } from "../../framework/transport/message.js";
import type { UseReport } from "../../operations/usage/uses.js";
import { isDigest } from "../hosts/files.js";

const MOST_GIT_BYTES = 256 * 1024;
const MOST_REPORT_BYTES = 4096;
const KINDS: readonly unknown[] = ["prompt", "skill", "subagent"];

export async function readGitBody(transport: HttpTransport): Promise<Buffer> {
  const bytes = await readBytes(transport, MOST_GIT_BYTES);
  if (!transport.header("content-encoding")) return bytes;
  try {
    return gunzipSync(bytes, { maxOutputLength: MOST_GIT_BYTES });
  } catch {
    throw new HttpError(400, `The body is not gzip of at most ${MOST_GIT_BYTES} bytes.`);
  }
}

export async function readReport(transport: HttpTransport): Promise<UseReport> {
  const bytes = await readBytes(transport, MOST_REPORT_BYTES);
  const body: unknown = await new Response(bytes).json().catch(() => undefined);
  const { kind, name, version } = isObject(body) ? body : ({} as Record<string, unknown>);
  if (!KINDS.includes(kind) || typeof name !== "string" || !isDigest(version)) {
    throw new HttpError(400, "A report is JSON with an item's 'kind', 'name' and 'version'.");
  }
  return { kind: kind as UseReport["kind"], name, version };
}

async function readBytes(transport: HttpTransport, limit: number): Promise<Buffer<ArrayBuffer>> {
  try {
    return Buffer.from(await transport.readBytes(limit));
  } catch (error) {
    throw error instanceof MessageTooLarge ? new HttpError(413, `The body is over ${limit} bytes.`) : error;
  }
}
