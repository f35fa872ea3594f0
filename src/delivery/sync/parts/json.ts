// jsonc-parser finds the places. Its own `modify` is not used, since that lays out the neighbouring lines anew.

import { createScanner, getNodeValue, type Node, type ParseError, parseTree, visit } from "jsonc-parser";
import { groupBy } from "../../../framework/support/maps.js";
import { memoized } from "../../../framework/support/memoized.js";
import { canonicalJson, type Editor, type KeyedValue, type Originals, Unfit } from "./editor.js";
import { lineEndIn, splice, type TextSpan } from "./lines.js";

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };

/** A file may have thousands of parts, each of which is looked up. */
let parsed: { text: string; top: Node | undefined } | undefined;

/** JSON, with or without comments. Strict JSON has no room for a marker, so a part is known by the record alone. */
export const json: Editor = {
  read(text, key) {
    const node = findNode(text, key);
    return node && getNodeValue(node);
  },

  add(text, parts, originals) {
    const replaced = parts.filter(({ key, isElement }) => !isElement && findNode(text, key));
    let edited = json.remove(text, replaced, originals);
    for (const group of byContainer(parts)) {
      const [first] = group as [KeyedValue];
      const key = containerKey(first);
      if (!findNode(edited, key)) edited = addContainer(edited, key, first.isElement ? [] : {}, originals);
      edited = addMembers(edited, group, originals);
    }
    return edited;
  },

  remove(text, parts, originals) {
    let edited = text;
    for (const group of byContainer(parts)) {
      const members = group.map((part) => findMember(edited, part));
      // From the last to the first, so that those still to go stay where they were found.
      for (const member of members.sort((a, b) => b.offset - a.offset)) edited = removeMember(edited, member);
      edited = restoreIfEmpty(edited, containerKey(group[0] as KeyedValue), originals);
    }
    return edited;
  },
};

/** Of the object or list that holds it. */
function containerKey({ key, isElement }: KeyedValue): string[] {
  return isElement ? key : key.slice(0, -1);
}

function byContainer(parts: KeyedValue[]): Iterable<KeyedValue[]> {
  return groupBy(parts, (part) => JSON.stringify([containerKey(part), part.isElement])).values();
}

function parse(text: string): Node | undefined {
  if (parsed?.text === text) return parsed.top;
  const errors: ParseError[] = [];
  const top = parseTree(text, errors, LENIENT);
  if (errors[0]) throw new Unfit(`it is not valid JSON (line ${text.slice(0, errors[0].offset).split("\n").length})`);
  if (top && top.type !== "object") throw new Unfit("it is not a JSON object");
  parsed = { text, top };
  return top;
}

const membersByName = memoized((object: Node) =>
  groupBy(object.children ?? [], (member): string => member.children?.[0]?.value),
);

function findNode(text: string, key: string[]): Node | undefined {
  let node = parse(text);
  for (const name of key) {
    const [member, namesake] = (node?.type === "object" && membersByName(node).get(name)) || [];
    if (namesake) throw new Unfit(`it has '${name}' twice`);
    node = member?.children?.[1];
  }
  return node;
}

function findMember(text: string, { key, value, isElement }: KeyedValue): Node {
  const node = findNode(text, key) as Node;
  const isPart = (element: Node): boolean => canonicalJson(getNodeValue(element)) === canonicalJson(value);
  return (isElement ? node.children?.findLast(isPart) : node.parent) as Node;
}

function addContainer(text: string, key: string[], empty: object, originals: Originals): string {
  const edited = key.length > 0 ? json.add(text, [{ key, value: empty }], originals) : `{}${lineEndIn(text)}${text}`;
  originals[JSON.stringify(key)] = null;
  return edited;
}

/** The new members go last, after any comment, and end with a comma if the last one did. */
function addMembers(text: string, parts: KeyedValue[], originals: Originals): string {
  const [first] = parts as [KeyedValue];
  const key = containerKey(first);
  const container = findNode(text, key) as Node;
  if (container.type !== (first.isElement ? "array" : "object")) {
    throw new Unfit(`its '${key.join(".")}' is not ${first.isElement ? "a list" : "an object"}`);
  }
  const inside = innerSpan(container);
  const content = text.slice(inside.start, inside.end);
  const last = container.children?.at(-1);
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const outerIndent = indentAt(text, container.offset);
  const newLine = lineEndIn(text) + (last ? indentAt(text, last.offset) : outerIndent + step);
  const isInline = last !== undefined && !/[\r\n]/.test(content);
  const write = (part: KeyedValue): string => {
    const label = part.isElement ? "" : `${JSON.stringify(part.key.at(-1))}: `;
    if (isInline) return ` ${label}${JSON.stringify(part.value)}`;
    return `\n${label}${JSON.stringify(part.value, null, step)}`.replaceAll("\n", newLine);
  };
  const members = parts.map(write).join(",");
  if (content.trim() === "") {
    if (originals[JSON.stringify(key)] !== null) originals[JSON.stringify(key)] = content;
    return splice(text, inside, members + lineEndIn(text) + outerIndent);
  }

  const end = spaceBefore(text, inside.end);
  const hasLastComma = last && commaAfter(text, last) !== undefined;
  const edited = splice(text, { start: end, end }, hasLastComma ? `${members},` : members);
  return last && !hasLastComma ? splice(edited, { start: endOffset(last), end: endOffset(last) }, ",") : edited;
}

/** With the comma after it, or else the one before. */
function removeMember(text: string, member: Node): string {
  const container = member.parent as Node;
  const siblings = container.children as Node[];
  const previous = siblings[siblings.indexOf(member) - 1];
  const ownComma = commaAfter(text, member);
  const shorter = withoutComma(text, ownComma);
  // Without its line end, a comment in front would swallow what follows the member on its line.
  const gap = text.slice(previous ? endOffset(previous) : innerSpan(container).start, member.offset);
  const keepsSpace = endsInLineComment(gap) && !/[\r\n]/.test(shorter.charAt(endOffset(member)));
  const edited = splice(shorter, {
    start: keepsSpace ? member.offset : spaceBefore(text, member.offset),
    end: endOffset(member),
  });
  return ownComma === undefined && previous ? withoutComma(edited, commaAfter(edited, previous)) : edited;
}

/** Once the last member has gone from the object or list at `key`, that becomes what it was before the first came. */
function restoreIfEmpty(text: string, key: string[], originals: Originals): string {
  const container = findNode(text, key) as Node;
  const inside = innerSpan(container);
  const original = originals[JSON.stringify(key)];
  if (original === undefined || text.slice(inside.start, inside.end).trim() !== "") return text;
  delete originals[JSON.stringify(key)];
  if (original !== null) return splice(text, inside, original);
  if (key.length > 0) return json.remove(text, [{ key, value: undefined }], originals);
  return text.slice(0, container.offset) + text.slice(endOffset(container)).replace(/^\r?\n/, "");
}

/** Comments may stand in between, and have commas of their own. */
function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOffset(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function withoutComma(text: string, offset: number | undefined): string {
  return offset === undefined ? text : splice(text, { start: offset, end: offset + 1 });
}

function endsInLineComment(gap: string): boolean {
  let isLast = false;
  visit(gap, {
    onComment(offset, length) {
      isLast = gap.startsWith("//", offset) && gap.slice(offset + length).trim() === "";
    },
  });
  return isLast;
}

/** Where the space in front of `offset` begins. Spaces at the end of an earlier line belong to that line. */
function spaceBefore(text: string, offset: number): number {
  const start = text.slice(0, offset).trimEnd().length;
  return start + Math.max(0, text.slice(start, offset).search(/[\r\n]/));
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? "";
}

function innerSpan(container: Node): TextSpan {
  return { start: container.offset + 1, end: endOffset(container) - 1 };
}

function endOffset({ offset, length }: Node): number {
  return offset + length;
}
