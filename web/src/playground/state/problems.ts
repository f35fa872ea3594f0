import type { ShownProblem, SourcePlace } from "../../../../src/apps/cli/dev/contract.js";
import { problems } from "./library.js";

/** Those of the item that is defined at `source`, and of the files that it renders. The banner has a failed load. */
export function problemsAbout(source: SourcePlace): ShownProblem[] {
  // A prompt file is one item. A module holds many, each at its own line.
  const isModule = /\.[cm]?[jt]sx?$/.test(source.file);
  const isAbout = ({ file, line, usedBy = file, isFailure }: ShownProblem): boolean =>
    !isFailure && usedBy === source.file && (!isModule || line === source.line);
  return problems.value.filter(isAbout);
}
