// The address on loopback to which the browser comes back (RFC 8252).

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { finished } from "node:stream/promises";

const PATIENCE_MS = 5 * 60_000;

interface Redirect {
  uri: string;
  /** Waits for the browser to bring `state`, and tells it how `finish` went. Any other request gets a 404. */
  receive<T>(state: string, finish: (query: URLSearchParams) => Promise<T>): Promise<T>;
  close(): void;
}

/** It is at `earlierUri` again if that port is free, unless CUECARD_REDIRECT_PORT names one. */
export async function openRedirect(earlierUri: string | undefined): Promise<Redirect> {
  const http = createServer();
  const listen = (port: string): Promise<unknown> => once(http.listen(Number(port), "127.0.0.1"), "listening");
  const fixedPort = process.env.CUECARD_REDIRECT_PORT;
  if (fixedPort || !earlierUri) await listen(fixedPort || "0");
  else await listen(new URL(earlierUri).port).catch(() => listen("0"));
  let timer: NodeJS.Timeout | undefined;
  return {
    uri: `http://127.0.0.1:${(http.address() as AddressInfo).port}/callback`,
    receive: (state, finish) =>
      new Promise((resolve, reject) => {
        let isWaiting = true;
        timer = setTimeout(reject, PATIENCE_MS, new Error("nobody signed in within five minutes"));
        http.on("request", async (request, response) => {
          const query = new URLSearchParams(request.url?.replace(/^[^?]*/, ""));
          if (!isWaiting || query.get("state") !== state) return void response.writeHead(404).end();
          isWaiting = false;
          const outcome = finish(query);
          const text = await outcome.then(
            () => "You are signed in to Cuecard. You can close this page.\n",
            () => "The sign-in failed. The terminal says why.\n",
          );
          // The command may end at once, so the page goes first.
          response.writeHead(200, { "content-type": "text/plain; charset=utf-8", connection: "close" });
          response.end(text);
          await finished(response).catch(() => {});
          resolve(outcome);
        });
      }),
    close(): void {
      clearTimeout(timer);
      http.close().closeAllConnections();
    },
  };
}
