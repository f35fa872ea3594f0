// The client's side of both eras.

export const ERAS = { modern: "2026-07-28", handshake: "2025-11-25" };

const CLIENT_INFO = { name: "bench-client", version: "1.0.0" };
const META = {
  "io.modelcontextprotocol/protocolVersion": ERAS.modern,
  "io.modelcontextprotocol/clientInfo": CLIENT_INFO,
  "io.modelcontextprotocol/clientCapabilities": {},
};

export const request = (era, id, method, params, meta = META) => ({
  jsonrpc: "2.0",
  id,
  method,
  params: era === "modern" ? { ...params, _meta: meta } : params,
});

export const INITIALIZE = request("handshake", 0, "initialize", {
  protocolVersion: ERAS.handshake,
  capabilities: {},
  clientInfo: CLIENT_INFO,
});
export const INITIALIZED = { jsonrpc: "2.0", method: "notifications/initialized" };

export function resultOf(text) {
  const { result } = JSON.parse(text.startsWith("{") ? text : (/^data: (.+)$/m.exec(text)?.[1] ?? "{}"));
  if (!result) throw new Error(`The answer holds no result: ${text.slice(0, 300)}`);
  return result;
}

/** One caller of an HTTP endpoint, after the handshake if the era has one. `send` is `fetch` or stands for it. */
export async function httpClient(url, era, { token, name = CLIENT_INFO.name, send = fetch } = {}) {
  const clientInfo = { ...CLIENT_INFO, name };
  const meta = { ...META, "io.modelcontextprotocol/clientInfo": clientInfo };
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  if (token) headers.authorization = `Bearer ${token}`;

  function encode(message) {
    const name = message.params?.name ?? message.params?.uri;
    const routing = era === "modern" && { "mcp-method": message.method, ...(name && { "mcp-name": name }) };
    return { method: "POST", headers: { ...headers, ...routing }, body: JSON.stringify(message) };
  }
  const post = (message) => send(new Request(url, encode(message)));

  if (era === "handshake") {
    const response = await post({ ...INITIALIZE, params: { ...INITIALIZE.params, clientInfo } });
    resultOf(await response.text());
    if (response.headers.has("mcp-session-id")) headers["mcp-session-id"] = response.headers.get("mcp-session-id");
  }
  headers["mcp-protocol-version"] = ERAS[era];
  if (era === "handshake") await (await post(INITIALIZED)).text();

  return {
    headers,
    encode: (id, method, params) => encode(request(era, id, method, params, meta)),
    call: async (method, params) => resultOf(await (await post(request(era, 0, method, params, meta))).text()),
  };
}

/** A request as it goes on the wire. */
export function rawHttp(url, { method, headers, body = "" }) {
  const { host, pathname, search } = new URL(url);
  const fields = Object.entries({ host, ...headers, "content-length": Buffer.byteLength(body) });
  return `${method} ${pathname}${search} HTTP/1.1\r\n${fields.map(([name, value]) => `${name}: ${value}\r\n`).join("")}\r\n${body}`;
}
