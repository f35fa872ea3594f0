import type { Host } from "../../../framework/hosts/host.js";
import { hostsNamed } from "../../../framework/hosts/hosts.js";
import { messageOf } from "../../../framework/support/errors.js";
import { UsageError } from "../errors.js";

/** The hosts that `--for` names. */
export function hostsIn(ids: readonly string[], choices?: readonly Host[]): Host[] {
  try {
    return hostsNamed(ids.join(), choices);
  } catch (error) {
    throw new UsageError(`--for: ${messageOf(error)}`);
  }
}
