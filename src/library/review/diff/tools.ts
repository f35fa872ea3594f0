// Whether an item's header lets the model do more with tools. A grant spares the person a question, so a new item's
// counts. A limit only takes tools away, so it counts when it is lifted.

import { isObject } from "../../../framework/protocol/guards.js";
import { fitsWildcard } from "../../../framework/support/wildcard.js";
import { Header } from "../../formats/header/header.js";
import { toolList } from "../../formats/runnable.js";
import { type Finding, finding, type Sentence, say, some } from "./change.js";
import { readDocument } from "./document.js";
import type { DiffItem } from "./side.js";

/** The keys by which hosts set a mode, or turn single tools on and off. */
const SWITCHES = [
  "permissionmode",
  "permission",
  "tools",
  "readonly",
  "sandbox_mode",
  "approval_policy",
  "auto_execution_mode",
];
const GRANTING = /: (?:allow|acceptEdits|auto|bypassPermissions|workspace-write|danger-full-access|never|3)$/;
const LIMITING = /^tools\..*: false$|^readonly: true$|: (?:deny|ask|plan|read-only)$/;

export function toolFindings(before: DiffItem | undefined, after: DiffItem): Finding[] {
  const [old, now] = [before ? readDocument(before).header : Header.none, readDocument(after).header];
  const findings: Finding[] = [];
  const add = (names: string[], message: (names: Sentence) => Sentence): void => {
    if (names.length > 0) findings.push(finding("tool-grant", message(some(names)), "runs"));
  };

  add(uncovered(grantsIn(now), grantsIn(old)), (names) => say`may now use ${names} without asking`);
  add(uncovered(denialsIn(old), denialsIn(now)), (names) => say`is no longer held back by ${names}`);
  const [had, has] = [toolList(old.get("tools")), toolList(now.get("tools"))];
  if (had && !had.includes("*")) add(uncovered(has ?? ["*"], had), (names) => say`now also has the tools ${names}`);
  return findings;
}

function grantsIn(header: Header): string[] {
  return [
    ...listsAt(header, "allowed-tools", "allowedtools"),
    ...switchesIn(header).filter((each) => GRANTING.test(each)),
  ];
}

function denialsIn(header: Header): string[] {
  const switches = switchesIn(header).filter((each) => LIMITING.test(each));
  return [...listsAt(header, "disallowed-tools", "disallowedtools"), ...switches];
}

function listsAt(header: Header, ...keys: string[]): string[] {
  return keys.flatMap((key) => toolList(header.get(key)) ?? []);
}

/** Such as `permission.bash: allow`. */
function switchesIn(header: Header): string[] {
  const spell = (path: string, value: unknown): string[] =>
    isObject(value)
      ? Object.entries(value).flatMap(([key, inner]) => spell(`${path}.${key}`, inner))
      : [`${path}: ${value}`];
  return SWITCHES.flatMap((key) => spell(key, header.get(key)));
}

function uncovered(tools: string[], known: string[]): string[] {
  return tools.filter((tool) => !known.some((other) => covers(other, tool)));
}

/** `Bash` covers `Bash(git:*)`, which covers `Bash(git log:*)`. A pattern of paths covers only itself. */
function covers(wide: string, narrow: string): boolean {
  const [outer, inner] = [parseTool(wide), parseTool(narrow)];
  if (!fitsWildcard(inner.tool, outer.tool)) return false;
  if (outer.scope === "*" || outer.scope === inner.scope) return true;
  return inner.tool === "Bash" && [inner.scope, `${inner.scope} `].some((scope) => fitsWildcard(scope, outer.scope));
}

function parseTool(written: string): { tool: string; scope: string } {
  const [, tool = written, scope = "*"] = /^([^(]+)\((.*)\)$/s.exec(written) ?? [];
  return { tool, scope: scope.replace(/:\*$/, " *") };
}
