// Turns an RFC 6570 template into the steps that `match.ts` walks.

export interface Variable {
  readonly name: string;
  readonly explode: boolean;
  readonly maxLength: number;
}

/** Some fixed text, then a value that runs until a character in `stops`. */
export interface Step {
  readonly lead: string;
  /** Absent for literal text, which has no value. */
  readonly stops?: string;
  readonly optional?: boolean;
  /** One variable; or for a query, all that it may hold, in any order. */
  readonly variables: Variable[];
  /** What stands between the values of a list, or the pairs of a query. */
  readonly separator?: string;
  readonly isQuery?: boolean;
}

const OPERATORS: Record<string, { first: string; separator: string; stops: string }> = {
  "": { first: "", separator: ",", stops: "/?#" },
  "+": { first: "", separator: ",", stops: "" },
  "#": { first: "#", separator: ",", stops: "" },
  ".": { first: ".", separator: ".", stops: "/?#" },
  "/": { first: "/", separator: "/", stops: "?#" },
  ";": { first: ";", separator: ";", stops: "/?#" },
};

const VARIABLE = /^([\w%][\w.%-]*)(?:(\*)|:([1-9]\d{0,3}))?$/;

export function parseTemplate(template: string): Step[] {
  const steps: Step[] = [];
  for (const [index, piece] of template.split(/\{([^{}]*)\}/).entries()) {
    if (index % 2 === 1) addExpression(piece, steps);
    else if (/[{}]/.test(piece)) throw new TypeError("the uriTemplate has a brace without its partner");
    else if (piece) steps.push({ lead: piece, variables: [] });
  }
  return steps;
}

function addExpression(expression: string, steps: Step[]): void {
  const symbol = /^[+#./;?&]?/.exec(expression)?.[0] ?? "";
  const variables = expression.slice(symbol.length).split(",").map(parseVariable);
  const operator = OPERATORS[symbol];
  if (!operator) {
    const last = steps.at(-1);
    if (last?.isQuery) last.variables.push(...variables);
    else steps.push({ lead: symbol, stops: "#", optional: true, variables, separator: "&", isQuery: true });
    return;
  }

  for (const [index, variable] of variables.entries()) {
    const naming = symbol === ";" ? `${variable.name}=` : "";
    const lead = (index === 0 ? operator.first : operator.separator) + naming;
    // A comma is part of a value, unless another variable follows it.
    const endsAtSeparator = !variable.explode && (operator.separator !== "," || index < variables.length - 1);
    const stops = operator.stops + (endsAtSeparator ? operator.separator : "");
    steps.push({ lead, stops, optional: lead !== "", variables: [variable], separator: operator.separator + naming });
    // An empty value leaves the bare name.
    if (naming) steps.push({ lead: `;${variable.name}`, optional: true, variables: [] });
  }
}

function parseVariable(text: string): Variable {
  const [, name, explode, maxLength] = VARIABLE.exec(text) ?? [];
  if (!name || name === "__proto__") throw new TypeError(`the uriTemplate has a variable that is not valid: '${text}'`);
  return { name, explode: !!explode, maxLength: Number(maxLength ?? Number.POSITIVE_INFINITY) };
}
