// Reads a file in Cuecard's own format.

import { type Token, TypeGuards, type Variable } from "liquidjs";
import { closestName } from "../../../framework/support/text.js";
import type { Argument, DialectInput, DialectOutput } from "../definition.js";
import type { Warn } from "../report.js";
import { readArgumentMap } from "./arguments.js";
import { comparisonsIn, namesComputedIn } from "./expressions.js";
import { flattenTemplate } from "./flatten.js";
import { Linker } from "./linker.js";
import { createRenderer } from "./render.js";

const COMMENT = /\{%-?\s*(?:comment\s*-?%\}.*?\{%-?\s*endcomment\s*|#.*?)-?%\}/gs;

export function compileLiquid(source: DialectInput): DialectOutput {
  const args = readArgumentMap(source);
  const names = args.map(({ name }) => name);
  const linker = new Linker(source);
  const { engine } = linker;
  const templates = linker.link();
  const uses = Object.values(engine.analyzeSync(templates).globals).flat();
  refuseUndeclared(linker, uses, names);
  if (source.advise) {
    adviseOfUnused(source, uses, names);
    adviseOfImpossibleValues(linker, uses, args, source.advise);
  }
  const render = createRenderer(engine, templates, linker.linked, names);
  return {
    args,
    render,
    formula: findFormula(linker, args),
    get parts() {
      return flattenTemplate(linker.linked, args, render);
    },
  };
}

function findFormula(linker: Linker, args: Argument[]): string | undefined {
  const computed = new Set(linker.linked.flatMap((template) => namesComputedIn(template, linker.engine)));
  const isNeeded = args.some((arg) => computed.has(arg.name) && !arg.enum && arg.type !== "boolean");
  return isNeeded ? linker.text.replace(COMMENT, "").trim() : undefined;
}

function refuseUndeclared(linker: Linker, uses: Variable[], names: string[]): void {
  for (const { segments, location } of uses) {
    const name = String(segments[0]);
    // The analysis knows neither `offset: continue`, nor that `{% render "item" for list %}` sets `forloop`.
    if (names.includes(name) || name === "continue" || (name === "forloop" && location.file !== undefined)) continue;
    const meant = closestName(name, names);
    const advice = meant ? `did you mean '${meant}'?` : "add it under 'arguments', or put the text in {% raw %}";
    throw linker.faultAt(
      "undeclared-variable",
      location.file,
      location.row,
      `the variable '${name}' is not declared; ${advice}`,
    );
  }
}

function adviseOfUnused({ header, advise }: DialectInput, uses: Variable[], names: string[]): void {
  const used = new Set(uses.map(({ segments }) => segments[0]));
  for (const name of names) {
    if (!used.has(name)) {
      advise?.("unused-argument", header.lineOf("arguments", name), `the argument '${name}' is never used`);
    }
  }
}

function adviseOfImpossibleValues(linker: Linker, uses: Variable[], args: Argument[], advise: Warn): void {
  // A variable of the template's own may have an argument's name.
  const isArgument = (token: Token): boolean => {
    const [row, col] = token.getPosition();
    return uses.some(({ location }) => location.file === token.file && location.row === row && location.col === col);
  };
  for (const [variable, literal] of linker.linked.flatMap(comparisonsIn)) {
    const choices = args.find(({ name }) => name === variable.getText())?.enum;
    const value = TypeGuards.isQuotedToken(literal) || TypeGuards.isNumberToken(literal) ? literal.content : "";
    if (!choices || value === "" || choices.includes(value) || !isArgument(variable)) continue;
    const complaint = `'${variable.getText()}' is never ${literal.getText()}; it is one of ${JSON.stringify(choices)}`;
    const { id, line, message, file } = linker.faultAt(
      "impossible-value",
      literal.file,
      literal.getPosition()[0] ?? 1,
      complaint,
    );
    advise(id, line, message, file);
  }
}
