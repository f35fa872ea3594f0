import type { JSX } from "preact";
import type { ShownError } from "../../../../src/apps/cli/dev/contract.js";
import { placeText } from "../../../../src/apps/cli/dev/contract.js";
import type { ItemKey } from "../../call/item.js";
import { showPlace } from "../state/route.js";
import { useDev } from "../state/use-dev.js";

/** An error in the user's code: where, what, and the stack on request. */
export function FailureDetail({ failure: { message, stack, place } }: { failure: ShownError }): JSX.Element {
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

/** A host gets only an id for what a handler or middleware threw. The author needs the error itself. */
export function Cause({ id, item }: { id: string; item?: ItemKey }): JSX.Element | null {
  const body = useDev<ShownError>(`cause?${new URLSearchParams({ id, kind: item?.kind ?? "", key: item?.key ?? "" })}`);
  if (!body) return null;
  return (
    <div class="cause">
      <small>Hosts see only the line above. The cause:</small>
      <FailureDetail failure={body} />
    </div>
  );
}
