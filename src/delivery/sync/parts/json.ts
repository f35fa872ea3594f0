// jsonc-parser finds the places. Its own `modify` is not used, since that lays out the neighbouring lines anew.

import { findNodeAtLocation, getNodeValue, type Node, type ParseError, parseTree, visit } from "jsonc-parser";
import { canonicalJson, type Editor, type Originals, Unfit } from "./editor.js";
import { lineEndIn, splice } from "./lines.js";

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };

/** JSON, with or without comments. Strict JSON has no room for a marker, so a part is known by the record alone. */
export const json: Editor = {
  read(text, key) {
    const node = findNode(text, key);
    return node && getNodeValue(node);
  },

  add(text, { key, value, isElement }, originals) {
    const present = findNode(text, key);
    if (present && isElement) {
      if (present.type !== "array") throw new Unfit(`its '${key.join(".")}' is not a list`);
      return addMember(text, key, "", value, originals);
    }
    if (present) {
      const span = { start: present.offset, end: endOf(present) };
      return splice(text, span, layOut(text, value, indentAt(text, present.offset)));
    }
    if (isElement) return json.add(addContainer(text, key, [], originals), { key, value, isElement }, originals);

    const parentKey = key.slice(0, -1);
    const parent = findNode(text, parentKey);
    if (parent && parent.type !== "object") throw new Unfit(`its '${parentKey.join(".")}' is not an object`);
    const prepared = parent ? text : addContainer(text, parentKey, {}, originals);
    return addMember(prepared, parentKey, `${JSON.stringify(key.at(-1))}: `, value, originals);
  },

  remove(text, { key, value, isElement }, originals) {
    const node = findNode(text, key) as Node;
    const isPart = (element: Node): boolean => canonicalJson(getNodeValue(element)) === canonicalJson(value);
    const member = (isElement ? node.children?.findLast(isPart) : node.parent) as Node;
    return restoreIfEmpty(removeMember(text, member), isElement ? key : key.slice(0, -1), originals);
  },
};

function findNode(text: string, key: string[]): Node | undefined {
  const errors: ParseError[] = [];
  const top = parseTree(text, errors, LENIENT);
  if (errors[0]) throw new Unfit(`it is not valid JSON (line ${text.slice(0, errors[0].offset).split("\n").length})`);
  if (top && top.type !== "object") throw new Unfit("it is not a JSON object");
  // A host takes the last of two equal keys, and the parser the first.
  for (const [depth, name] of key.entries()) {
    const members = top && findNodeAtLocation(top, key.slice(0, depth))?.children;
    const namesakes = members?.filter((member) => member.type === "property" && member.children?.[0]?.value === name);
    if (namesakes && namesakes.length > 1) throw new Unfit(`it has '${name}' twice`);
  }
  return top && findNodeAtLocation(top, key);
}

function addContainer(text: string, key: string[], empty: object, originals: Originals): string {
  const lineEnd = lineEndIn(text);
  const edited = key.length > 0 ? json.add(text, { key, value: empty }, originals) : `{}${lineEnd}${text}`;
  originals[JSON.stringify(key)] = null;
  return edited;
}

/** The new member goes last, after any comment, and has a comma of its own if the last one had. */
function addMember(text: string, key: string[], label: string, value: unknown, originals: Originals): string {
  const container = findNode(text, key) as Node;
  const inside = { start: container.offset + 1, end: endOf(container) - 1 };
  const content = text.slice(inside.start, inside.end);
  const last = container.children?.at(-1);
  const outerIndent = indentAt(text, container.offset);
  const indent = last ? indentAt(text, last.offset) : outerIndent + indentStepIn(text);
  const lineEnd = lineEndIn(text);
  const onNewLine = lineEnd + indent + label + layOut(text, value, indent);
  if (content.trim() === "") {
    if (originals[JSON.stringify(key)] !== null) originals[JSON.stringify(key)] = content;
    return splice(text, inside, onNewLine + lineEnd + outerIndent);
  }

  const member = /[\r\n]/.test(content) ? onNewLine : ` ${label}${JSON.stringify(value)}`;
  // Spaces at the end of a line stay on that line.
  const closingSpace = content.slice(content.trimEnd().length).replace(/^[ \t]+(?=[\r\n])/, "");
  const end = inside.end - closingSpace.length;
  const hasLastComma = last && commaBetween(text, endOf(last), inside.end) !== undefined;
  const edited = splice(text, { start: end, end }, hasLastComma ? `${member},` : member);
  return last && !hasLastComma ? splice(edited, { start: endOf(last), end: endOf(last) }, ",") : edited;
}

/** With the comma after it, or else the one before. */
function removeMember(text: string, member: Node): string {
  const container = member.parent as Node;
  const siblings = container.children as Node[];
  const index = siblings.indexOf(member);
  const [previous, next] = [siblings[index - 1], siblings[index + 1]];
  const commaAfter = commaBetween(text, endOf(member), next?.offset ?? endOf(container));
  const commaBefore = previous && commaBetween(text, endOf(previous), member.offset);
  const withoutComma = (from: string, at?: number): string =>
    at === undefined ? from : splice(from, { start: at, end: at + 1 });

  const shorter = withoutComma(text, commaAfter);
  const before = text.slice(0, member.offset);
  const space = before.slice(before.trimEnd().length).replace(/^[ \t]+(?=[\r\n])/, "");
  // Without its line end, a comment in front would swallow what follows the member on its line.
  const followsComment = endsInLineComment(
    text.slice(previous ? endOf(previous) : container.offset + 1, member.offset),
  );
  const keepsSpace = followsComment && !/[\r\n]/.test(shorter.charAt(endOf(member)));
  const edited = splice(shorter, { start: member.offset - (keepsSpace ? 0 : space.length), end: endOf(member) });
  return commaAfter === undefined ? withoutComma(edited, commaBefore) : edited;
}

/** Once the last member has gone from the object or list at `key`, that becomes what it was before the first came. */
function restoreIfEmpty(text: string, key: string[], originals: Originals): string {
  const container = findNode(text, key) as Node;
  const inside = { start: container.offset + 1, end: endOf(container) - 1 };
  const original = originals[JSON.stringify(key)];
  if (original === undefined || text.slice(inside.start, inside.end).trim() !== "") return text;
  delete originals[JSON.stringify(key)];
  if (original !== null) return splice(text, inside, original);
  if (key.length > 0) return json.remove(text, { key, value: undefined }, originals);
  return text.slice(0, container.offset) + text.slice(endOf(container)).replace(/^\r?\n/, "");
}

/** Between two members there are only spaces, comments and a comma, and a comment may have commas too. */
function commaBetween(text: string, start: number, end: number): number | undefined {
  let comma: number | undefined;
  visit(`[0${text.slice(start, end)}`, {
    onSeparator(_, offset) {
      comma ??= start + offset - "[0".length;
    },
  });
  return comma;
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

function layOut(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentStepIn(text)).replaceAll("\n", lineEndIn(text) + indent);
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? "";
}

function indentStepIn(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}
