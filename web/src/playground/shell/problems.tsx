import { CircleCheck } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ShownProblem } from "../../../../src/apps/cli/dev/contract.js";
import { Blank } from "../../ui/blank.js";
import { Dialog } from "../../ui/dialog.js";
import { ProblemList } from "../../ui/problem-list.js";
import { problems } from "../state/library.js";
import { showPlace } from "../state/route.js";

const PAGE = 200;

export function Problems({ onClose }: { onClose: () => void }): JSX.Element {
  const [limit, setLimit] = useState(PAGE);
  const sorted = problems.value.toSorted(
    (a, b) => a.severity.localeCompare(b.severity) || a.file.localeCompare(b.file) || (a.line ?? 0) - (b.line ?? 0),
  );
  function open(problem: ShownProblem): void {
    showPlace(problem);
    onClose();
  }
  return (
    <Dialog title="Problems" onClose={onClose}>
      {sorted.length === 0 && (
        <Blank icon={CircleCheck} title="No problems">
          The checks of <code>cuecard check</code> run again on every save.
        </Blank>
      )}
      <ProblemList problems={sorted.slice(0, limit)} onOpen={open} />
      {sorted.length > limit && (
        <button type="button" class="button" onClick={() => setLimit(limit + PAGE)}>
          Show more
        </button>
      )}
    </Dialog>
  );
}
