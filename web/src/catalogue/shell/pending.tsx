import { CircleAlert } from "lucide-preact";
import type { JSX } from "preact";
import { Blank } from "../../ui/blank.js";
import { reasonOf, refresh } from "../state/library.js";

/** Stands in for what has not been read yet, or could not be. */
export function Pending({ error }: { error: Error | undefined }): JSX.Element {
  if (!error) return <p class="blank loading">Loading…</p>;
  const retry = (
    <button type="button" class="button" onClick={refresh}>
      Try again
    </button>
  );
  return (
    <Blank icon={CircleAlert} title="This could not be shown" action={retry}>
      {reasonOf(error)}
    </Blank>
  );
}
