import type { Download } from "./download.js";
import type { HeaderMap } from "./http-error.js";
import type { HttpTransport } from "./http-transport.js";

/** Paths beside the MCP endpoint, under its checks of the origin and the host. A route finds the caller by itself. */
export interface HttpRoute {
  /** It is not anchored at the start, so that it holds wherever the endpoint is mounted. */
  readonly path: RegExp;
  /** To give nothing hands the request on to the endpoint. An `HttpError` is answered in plain text. */
  answer(transport: HttpTransport): Promise<RouteReply | undefined>;
}

export interface RouteReply {
  readonly headers: HeaderMap;
  readonly body: string | Uint8Array | Download;
}
