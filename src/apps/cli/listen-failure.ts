import { codeOf } from "../../framework/support/errors.js";

/** Says in plain words why a server could not listen. Any other error is given back as it is. */
export function explainListenFailure(error: unknown, portFlag = "--port"): unknown {
  const { port, address, hostname } = Object(error) as { port?: number; address?: string; hostname?: string };
  switch (codeOf(error)) {
    case "EADDRINUSE":
      return new Error(`Port ${port} is already in use. Choose another with ${portFlag}.`);
    case "EACCES":
      return port ? new Error(`This user may not listen on port ${port}. Choose another with ${portFlag}.`) : error;
    case "EADDRNOTAVAIL":
    case "ENOTFOUND":
    case "EAI_AGAIN":
      return new Error(`'${address ?? hostname}' is not an address of this machine. Check --host.`);
    case "ERR_SOCKET_BAD_PORT":
      return new Error(`PORT must be a number from 0 to 65535, not '${process.env.PORT}'.`);
    default:
      return error;
  }
}
