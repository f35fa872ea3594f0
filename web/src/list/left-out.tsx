import type { JSX } from "preact";

/** Marks a row of hooks or MCP settings that reach no host. */
export function LeftOut(): JSX.Element {
  return (
    <span class="badge plain" title="Its source does not allow it, so it reaches no host">
      Left out
    </span>
  );
}
