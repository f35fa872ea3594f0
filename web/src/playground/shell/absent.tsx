import { EyeOff, SearchX } from "lucide-preact";
import type { JSX } from "preact";
import { type ItemKey, idOf } from "../../call/item.js";
import { Blank } from "../../ui/blank.js";
import { ProblemList } from "../../ui/problem-list.js";
import { ruleText } from "../../ui/rule.js";
import { problems, rules } from "../state/library.js";
import { problemsAbout } from "../state/problems.js";
import { caller, NOUNS, showPlace, viewAs } from "../state/route.js";
import { useDetail } from "../state/use-detail.js";

/** Stands in for a selection that the server does not list. */
export function Absent({ selected }: { selected: ItemKey }): JSX.Element | null {
  const rule = rules.value.get(idOf(selected));
  const name = <code>{selected.key}</code>;
  const detail = useDetail(selected);
  if (!rule) {
    // Until its file is known, the problems of other prompts would pass for its own.
    if (!detail) return null;
    const { source } = detail;
    // A file that has never loaded has no name yet, so any of them may be the one.
    const suspects = source ? problemsAbout(source) : problems.value.filter(({ isFailure }) => !isFailure);
    const errors = suspects.filter(({ severity }) => severity === "error");
    return (
      <>
        {errors.length > 0 && <ProblemList problems={errors} onOpen={(problem) => showPlace(problem, selected)} />}
        <Blank
          icon={SearchX}
          title={
            source && errors.length > 0
              ? "Its file has an error"
              : `No such ${selected.kind === "mcp" ? "MCP settings" : NOUNS[selected.kind]}`
          }
        >
          The server does not list {name}. If a save brings it back, it shows here with your values.
        </Blank>
      </>
    );
  }
  const widen = caller.value && (
    <button type="button" class="button" onClick={() => viewAs(undefined)}>
      View with full access
    </button>
  );
  return (
    <Blank icon={EyeOff} title="Hidden from this caller" action={widen}>
      {name} is restricted to {ruleText(rule)}. To anyone else it does not exist.
    </Blank>
  );
}
