// Codex's custom prompts. They take either `KEY=value` for each `$KEY`, or else numbered words. `$$` is text.

import type { JsonObject } from "../../../framework/protocol/types.js";
import type { Dialect, DialectInput, DialectOutput } from "../definition.js";
import type { Document } from "../header/header.js";
import { readMarkdown } from "../header/yaml.js";
import { allMatches } from "../text.js";
import { command } from "./command.js";
import { CLAUDE_DIRECTIVE, readDollars } from "./dollars.js";
import { pathsLike } from "./paths.js";
import { argumentHint, cutIntoParts, inputArgument, inputEdits, outputFromParts, replaceMatch } from "./template.js";
import { splitWords } from "./words.js";

const PLACEHOLDER = /(?<!\$)\$([A-Z][A-Z\d_]*)/g;
const KEY_IN_HINT = /\b([A-Z][A-Z\d_]*)=("[^"]*"|<[^<>]*>|[^\s\]]*)/g;

export const codex: Dialect = {
  name: "codex",
  isForPeopleOnly: true,
  match: pathsLike(/(?:^|\/)\.codex\/prompts\/(?:.*\/)?([^/]+)\.md$/),
  claims: (document, byPath) => byPath === command && announcesKeys(document),
  split: readMarkdown,
  read,
};

/** A hint such as `FILE=<path>`, for a text that has `$FILE`, means nothing to another host. */
function announcesKeys({ header, body }: Document): boolean {
  const keys = hintsByKey(argumentHint({ header }));
  if (keys.size === 0 || header.has("arguments") || body.includes("$ARGUMENTS")) return false;
  return allMatches(body, PLACEHOLDER).some(({ 1: name = "" }) => keys.has(name));
}

function hintsByKey(hint = ""): Map<string, string> {
  return new Map(
    allMatches(hint, KEY_IN_HINT).map(({ 1: key = "", 2: value = "" }) => [key, value.replace(/^"|"$/g, "")]),
  );
}

function read(source: DialectInput): DialectOutput {
  const { body } = source;
  const placeholders = allMatches(body, PLACEHOLDER);
  const named = placeholders.filter(({ 1: name }) => name !== "ARGUMENTS");
  if (named.length === 0) {
    return readDollars(source, { numbering: "from one", directive: CLAUDE_DIRECTIVE, keepsDoubleDollar: true });
  }

  // An unfilled one stays, since `$HOME` has the same shape.
  const slots = named.map((match) => replaceMatch(match, { kind: "slot", name: match[1] ?? "", whenAbsent: match[0] }));
  const whole = placeholders.filter(({ 1: name }) => name === "ARGUMENTS");
  const keys = new Set(named.map(({ 1: name = "" }) => name));
  const hints = hintsByKey(argumentHint(source));
  const args = [...keys].map((name) => ({ name, description: hints.get(name) || undefined }));
  const compiled = outputFromParts(
    [...args, inputArgument(source)],
    cutIntoParts(body, slots.concat(inputEdits(body, whole))),
  );
  // Codex takes no free text beside these, so another host need make no room for any.
  return {
    args: compiled.args,
    parts: cutIntoParts(body, slots),
    render: (values) => compiled.render(withAssignments(values, keys)),
  };
}

/** Moves each `KEY=value` to its own argument: from `input`, or from wherever a host that counts words has put it. */
function withAssignments(values: JsonObject, keys: Set<string>): JsonObject {
  const assigned: JsonObject = {};
  const assign = (word: string): boolean => {
    const key = word.slice(0, Math.max(0, word.indexOf("=")));
    if (keys.has(key)) assigned[key] = word.slice(key.length + 1);
    return keys.has(key);
  };
  const rest: JsonObject = {};
  for (const key of keys) if (!assign(String(values[key] ?? ""))) rest[key] = values[key];

  const input = String(values.input ?? "");
  let kept = "";
  let done = 0;
  for (const { text, start, end } of splitWords(input)) {
    if (!assign(text)) continue;
    kept += input.slice(done, start);
    done = end + 1;
  }
  return { ...rest, ...assigned, input: done === 0 ? input : (kept + input.slice(done)).trim() };
}
