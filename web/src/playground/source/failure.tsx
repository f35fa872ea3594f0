import type { JSX } from "preact";
import type { Failure } from "../../../../src/apps/cli/dev/contract.js";
import { placeText } from "../../../../src/apps/cli/dev/contract.js";
import { showPlace } from "../state/route.js";

/** An error in the user's code: where, what, and the stack on request. */
export function FailureDetail({ failure: { message, stack, place } }: { failure: Failure }): JSX.Element {
  return (
    <div class="failure">
      {place && (
        <button type="button" class="link place" onClick={() => showPlace(place)}>
          <code>{placeText(place)}</code>
        </button>
      )}
      <pre>{message}</pre>
      {stack && (
        <details>
          <summary>Stack</summary>
          <pre>{stack}</pre>
        </details>
      )}
    </div>
  );
}
