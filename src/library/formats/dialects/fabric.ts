// Fabric's patterns: `NAME/system.md`.

import type { Dialect, DialectInput, DialectOutput } from "../definition.js";
import { readMarkdown } from "../header/yaml.js";
import { allMatches } from "../text.js";
import { pathsLike } from "./paths.js";
import {
  adviseOfLeftovers,
  cutIntoParts,
  inputArgument,
  inputEdits,
  outputFromParts,
  replaceMatch,
} from "./template.js";

const VARIABLE = /\{\{([A-Za-z_]\w*)\}\}/g;
/** Braces that open neither a variable, nor a call of one of Fabric's plugins or extensions. */
const FOREIGN = /\{\{(?!\{|[A-Za-z_]\w*\}\}|(?:plugin|ext):)|\{{4}/;

export const fabric: Dialect = {
  name: "fabric",
  isFolder: true,
  match: pathsLike(/(?:^|\/)([^/]+)\/system\.md$/),
  split: readMarkdown,
  read,
};

function read(source: DialectInput): DialectOutput {
  const { body } = source;
  const placeholders = allMatches(body, VARIABLE);
  // Foreign braces show that the pattern is about some template language, and that these are its examples.
  const variables = FOREIGN.test(body) ? [] : placeholders.filter(({ 1: name }) => name !== "input");
  const edits = variables.map((match) =>
    replaceMatch(match, { kind: "slot", name: match[1] ?? "", whenAbsent: match[0] }),
  );
  const inputs = inputEdits(
    body,
    placeholders.filter(({ 1: name }) => name === "input"),
  );
  const names = new Set(variables.map(({ 1: name = "" }) => name));
  adviseOfLeftovers(source, /\{\{(?:plugin|ext):[^{}\n]*(?:\}\})?/, "Fabric");
  // Free text comes last, since some hosts split what is typed at spaces.
  return outputFromParts(
    [...[...names].map((name) => ({ name })), inputArgument(source)],
    cutIntoParts(body, edits.concat(inputs)),
  );
}
