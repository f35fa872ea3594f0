// The official client, which only a program that mounts has to install.

import type * as Main from "@modelcontextprotocol/client";
import type * as Stdio from "@modelcontextprotocol/client/stdio";

export type Sdk = typeof Main & typeof Stdio;

const PACKAGE = "@modelcontextprotocol/client";

export async function loadSdk(): Promise<Sdk> {
  try {
    // A bundler cannot follow these names, so it leaves the client out of programs that never mount.
    const [main, stdio] = await Promise.all([PACKAGE, `${PACKAGE}/stdio`].map((name) => import(name)));
    return { ...main, ...stdio };
  } catch (cause) {
    throw new Error(`mount() needs the official MCP client. Run: npm install ${PACKAGE}`, { cause });
  }
}

export function isRateLimit(sdk: Sdk, error: unknown): boolean {
  return error instanceof sdk.SdkHttpError && error.status === 429;
}
