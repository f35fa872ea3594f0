// The files that a prompt's text names, which the model needs a way to read.

import type { Document } from "./header/header.js";
import { codeFinder, findFences, spanFinder } from "./markdown.js";
import { allMatches, lineFinder } from "./text.js";

export interface Mention {
  /** Where the path starts: at the root of the prompt's plugin, or in the prompt's own folder. */
  base: "plugin" | "folder";
  /** With forward slashes, and perhaps `..`. It may name a folder, and is empty for the base itself. */
  path: string;
  line: number;
  /** There it may be only an example. */
  isInFence?: boolean;
}

const VARIABLE = /\$\{(CLAUDE_PLUGIN_ROOT|CLAUDE_SKILL_DIR)\}"?((?:\/[\p{L}\p{N}_.@+-]*)*)/gu;
const LINK = /\]\((?:<([^<>\n]{1,500})>|([^()\s]{1,500}))(?: "[^"\n]{0,200}")?\)|#file:([^\s`'")]{1,500})/g;
/** A URL, an anchor, an absolute path, or a pattern for the model to fill in. */
const NOT_RELATIVE = /^(?:[a-z][a-z\d+.-]*:|[#/~])|[${}<>*[\]]/i;

/** The paths that start with one of Claude Code's variables. */
export function variablesIn({ body, bodyLine }: Document): Mention[] {
  const variables = allMatches(body, VARIABLE);
  if (variables.length === 0) return [];
  const findLine = lineFinder(body, bodyLine);
  const fenceAt = spanFinder(findFences(body));
  return variables.map(({ 1: variable, 2: path = "", index }) => ({
    base: variable === "CLAUDE_PLUGIN_ROOT" ? "plugin" : "folder",
    // A full stop after a path ends the sentence.
    path: path.replace(/^\/|(?<=[^./])\.$|\/$/g, ""),
    line: findLine(index),
    isInFence: fenceAt(index) !== undefined,
  }));
}

/** Markdown links and `#file:`, outside code. They may also lead to a file of the reader's own project. */
export function linksIn({ body, bodyLine }: Document): Mention[] {
  const links = allMatches(body, LINK).flatMap(({ 1: bracketed, 2: bare, 3: file, index }) => {
    const path = relativePathIn(bracketed ?? bare ?? file?.replace(/[.,;:]$/, "") ?? "");
    return path ? { path, index } : [];
  });
  if (links.length === 0) return [];
  const findLine = lineFinder(body, bodyLine);
  const isCode = codeFinder(body);
  return links
    .filter(({ index }) => !isCode(index))
    .map(({ path, index }) => ({ base: "folder", path, line: findLine(index) }));
}

/** Nothing for a target such as `url` or `link`, which only stands for one in an example. */
function relativePathIn(target: string): string | undefined {
  const [path = ""] = target.split(/(?<!^)[#?]/, 1);
  if (NOT_RELATIVE.test(path) || !/[^.]\.\w+$|\//.test(path)) return undefined;
  try {
    return decodeURIComponent(path).replace(/^\.\/|\/$/g, "");
  } catch {
    return path;
  }
}
