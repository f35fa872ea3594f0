import { CircleAlert, TriangleAlert } from "lucide-preact";
import type { JSX } from "preact";
import type { ShownProblem } from "../../../src/apps/cli/dev/contract.js";
import { placeText } from "../../../src/apps/cli/dev/contract.js";

interface ProblemListProps {
  problems: ShownProblem[];
  /** A file that is on show already, and so need not be named. */
  file?: string;
  /** Makes each problem a button. */
  onOpen?: (problem: ShownProblem) => void;
}

export function ProblemList({ problems, file, onOpen }: ProblemListProps): JSX.Element {
  const Row = onOpen ? "button" : "div";
  return (
    <ul class="problems">
      {problems.map((problem, index) => {
        const Icon = problem.severity === "error" ? CircleAlert : TriangleAlert;
        return (
          <li key={index}>
            <Row onClick={() => onOpen?.(problem)}>
              <Icon class={problem.severity} role="img" aria-label={problem.severity} />
              <div>
                {/* A quoted name at its start must keep its spelling. */}
                <p class={/^\p{L}/u.test(problem.message) ? "sentence" : undefined}>{problem.message}</p>
                <code class="place">{problem.file === file ? `line ${problem.line}` : placeText(problem)}</code>
              </div>
            </Row>
          </li>
        );
      })}
    </ul>
  );
}
