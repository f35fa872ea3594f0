// Gemini CLI's commands: TOML with a `prompt` key.

import type { Dialect, DialectInput, DialectOutput, Portable } from "../definition.js";
import { readToml, tomlFile } from "../header/toml.js";
import { spanFinder } from "../markdown.js";
import { allMatches } from "../text.js";
import { geminiDirectives, partsWithDirectives } from "./directives.js";
import { pathsLike } from "./paths.js";
import {
  adviseOfLeftovers,
  appended,
  type Edit,
  INPUT,
  inputArgument,
  outputFromParts,
  replaceMatch,
} from "./template.js";
import { LIVE, separate, writeBody } from "./writing.js";

/** `{{args}}`, or a file that other hosts could name as `@path`. */
const PLACEHOLDER = /\{\{args\}\}|(?<!\S)@\{([^\s{}]+)\}(?=[.,;:]?(?!\S))/g;
/** Gemini CLI has no escapes. */
const GAPS = new RegExp(`(?<=[!@])(?=[{${LIVE}])|(?<=\\{)(?=\\{args\\}\\})`, "g");

export const gemini: Dialect = {
  name: "gemini",
  isForPeopleOnly: true,
  match: pathsLike(/(?:^|\/)([^/]+)\.toml$/i),
  split: (text) => readToml(text, ["prompt"]),
  read,
  runsCommands: ({ body }) => body.includes("!{"),
  writer: { pathOf: (name) => `${name}.toml`, write },
};

function write(prompt: Portable): string {
  const { text } = writeBody(prompt, {
    input: "{{args}}",
    // Gemini CLI asks the person before it runs a command. It finds the end of one by counting braces.
    shell: (command) => (/[{}]/.test(command) ? undefined : `!{${command}}`),
    defuse: (inert) => separate(inert, GAPS),
  });
  return tomlFile({ description: prompt.description, prompt: text });
}

function read(source: DialectInput): DialectOutput {
  const { body } = source;
  const directives = geminiDirectives(body);
  const directiveAt = spanFinder(directives);
  const quoteAt = quoteFinder(body);
  const edits = allMatches(body, PLACEHOLDER).map((match): Edit => {
    const { 0: written, 1: path, index } = match;
    const directive = directiveAt(index);
    if (path !== undefined) return replaceMatch(match, directive ? written : { kind: "file", path, written });
    return replaceMatch(match, directive ? { ...INPUT, openQuote: quoteAt(directive.start, index) } : INPUT);
  });
  if (!body.includes("{{args}}")) edits.push(appended(body, "input"));
  adviseOfLeftovers(source, /@\{[^{}\n]+\}/, "Gemini CLI");
  return outputFromParts([inputArgument(source)], partsWithDirectives(source, edits, directives));
}

/** Finds the quote that is open at an offset in the command that begins at `start`. The offsets must be rising. */
function quoteFinder(body: string): (start: number, offset: number) => string {
  let at = 0;
  let open = "";
  return (start, offset) => {
    if (at <= start) [at, open] = [start, ""];
    for (; at < offset; at++) {
      const character = body[at];
      if (character === "\\" && open !== "'") at++;
      else if (character === open) open = "";
      else if (open === "" && (character === '"' || character === "'")) open = character;
    }
    return open;
  };
}
