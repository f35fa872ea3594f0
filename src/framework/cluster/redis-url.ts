import { isIP } from "node:net";
import { RedisClient } from "@redis/client";

export interface RedisAddress {
  /** It may hold a password, so it is never logged. */
  url: string;
  /** The host and port, or the socket's path. */
  place: string;
  database: number;
  password: string | undefined;
  /** Node sends no server name unless told to, and hosted Redis services route by it. */
  tls: { tls: true; servername: string } | undefined;
}

const USUAL_PORT = 6379;

export function readRedisUrl(url: string): RedisAddress {
  const { socket, database = 0, password } = parse(url);
  const {
    host,
    port = USUAL_PORT,
    path,
    tls,
  } = socket as { host?: string; port?: number; path?: string; tls: boolean };
  return {
    url,
    place: path ?? `${host || "localhost"}:${port}`,
    database,
    password,
    tls: tls && host && !isIP(host) ? { tls, servername: host } : undefined,
  };
}

function parse(url: string): ReturnType<typeof RedisClient.parseURL> {
  try {
    return RedisClient.parseURL(url);
  } catch {
    // The parser's own error carries the URL.
    throw new TypeError(
      "redis: url must look like redis://user:password@host:6379/0, with any / ? # or % in the password percent-encoded",
    );
  }
}
