import { Download } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Dialog } from "../../ui/dialog.js";
import { Refusal } from "../../ui/use-json.js";
import { reasonOf } from "../state/library.js";

/** It fetches first, since a browser would save a refusal as the zip, or say nothing of why it failed. */
export function DownloadZip({ name }: { name: string }): JSX.Element {
  const [failure, setFailure] = useState<string | undefined>(undefined);
  async function download(): Promise<void> {
    setFailure(undefined);
    const response = await fetch(`catalogue/zip?${new URLSearchParams({ name })}`);
    if (!response.ok) throw new Refusal(response.status, await response.text());
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: `${name}.zip` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  return (
    <>
      <button
        type="button"
        class="button"
        aria-label="Download zip"
        title="For a host that only takes uploads"
        onClick={() => download().catch((error) => setFailure(reasonOf(error)))}
      >
        <Download />
        <span class="wide-only">Download zip</span>
      </button>
      {failure && (
        <Dialog title="The skill could not be downloaded" onClose={() => setFailure(undefined)}>
          <p role="alert">{failure}</p>
        </Dialog>
      )}
    </>
  );
}
