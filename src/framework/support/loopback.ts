const LOOPBACK = /^(?:localhost|(?:::ffff:)?127(?:\.\d{1,3}){3}|\[::1\])(?::\d+)?$|^::1$/i;

/** Takes a host name or an address, with or without a port. */
export function isLoopback(host: string): boolean {
  return LOOPBACK.test(host);
}
