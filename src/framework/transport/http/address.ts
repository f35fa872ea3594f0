export interface Listening {
  /** The MCP endpoint, to give to a host. */
  url: string;
  port: number;
}

/** The address that a server is bound to, as it stands in a URL for this machine. */
export function reachableHost(address: string): string {
  if (address === "0.0.0.0" || address === "::") return "127.0.0.1";
  return address.includes(":") ? `[${address}]` : address;
}
