// The script that reports a use from a laptop. It needs a POSIX shell, awk and curl.

import { quoteForShell } from "../../framework/support/shell.js";
import type { Callable } from "./delivery.js";

/** One way in which a host tells its hooks of a use. */
export interface Sign {
  event: string;
  /** The tools for which the event is wanted. */
  matcher?: string;
  as: Callable["as"];
  /** Shell that prints the names that were used. `field KEY` prints that key's text in the hook's input. */
  names: string;
  /** Set if the host may leave out the plugin's name. */
  isShort?: true;
  /** The key that is equal in all the events of one use, if there can be several. */
  sameUse?: string;
}

/** Sync knows the URL. A host that subscribes has it in its own settings, with the key. So no delivered file holds one. */
export type Address = { url: string; keyFile: string } | { host: string; settings: string; after: string };

export const TABLE = "items.tsv";

/**
 * Its argument is the number of a sign. What it sends is a line of the table, and never a part of its input. `table` is a
 * pattern for that file, from the script's folder.
 */
export function usageScript(signs: readonly Sign[], address: Address, table: string): string {
  const cases = signs.map(({ as, names, isShort, sameUse }, index) => {
    const occasion = sameUse ? `$(field ${sameUse})` : "$input";
    return `    ${index}) ${names} | report ${as} ${isShort ? "short" : "full"} "${occasion}" ;;`;
  });
  return String.raw`# Tells the library's server which of its items is used. Only a name and a version from ${TABLE} are sent.
input=$(cat)
table=$(printf %s "$(dirname "$0")"/${table})
reported="${"$"}{XDG_CACHE_HOME:-$HOME/.cache}/cuecard/reported"

field() {
  printf '%s\n' "$input" | grep -oE '[{,] *"'"$1"'": *"([^"\\]|\\.)*' | head -n 1 | cut -d '"' -f 4-
}

address() {
${addressLines(address).join("\n")}
}

report() {
  while IFS= read -r name; do
    item=$(name=$name awk -F '\t' -v as="$1" -v form="$2" \
      '$1 == as && $3 == ENVIRON["name"] && ($2 == "full" || $2 == form) { print $4; exit }' "$table")
    [ -n "$item" ] || continue
    # Several events, or several copies of this hook, may tell of one use.
    mark="$reported/$(printf %s "$3$item" | cksum | tr ' ' -)"
    mkdir -p "$reported"
    mkdir "$mark" || [ ! -d "$mark" ] || continue
    address | curl -q --config - --max-time 10 --header 'Content-Type: application/json' --data-binary "$item"
    find "$reported" -mindepth 1 -mtime +0 -delete
  done
}

# The host waits for none of this.
(
  trap '' HUP
  case $1 in
${cases.join("\n")}
  esac
) </dev/null >/dev/null 2>&1 &
`;
}

/** They print curl's settings, which keeps the key out of the list of processes. */
function addressLines(address: Address): string[] {
  if ("url" in address) {
    return [
      `  echo ${quoteForShell(`url = "${address.url}"`)}`,
      String.raw`  sed -n 's/^[[:space:]]*"key": "\([^"]*\)".*/header = "Authorization: Bearer \1"/p' ${quoteForShell(address.keyFile)}`,
    ];
  }
  const { host, settings, after } = address;
  return [
    `  awk -v after=${quoteForShell(after)} 'index($0, after) { seen = 1 }`,
    `    seen && match($0, /https?:[^"]*/) { print substr($0, RSTART, RLENGTH); exit }' "${settings}" |`,
    String.raw`    sed -n 's|^\(.*/hosts/${host}\)\.git$|url = "\1/usage"|p'`,
  ];
}
