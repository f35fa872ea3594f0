// Any item as a header and a body.

import { isObject } from "../../../framework/protocol/guards.js";
import { memoized } from "../../../framework/support/memoized.js";
import { DIALECTS } from "../../formats/dialects/index.js";
import { type Document, Header } from "../../formats/header/header.js";
import { splitMarkdown } from "../../formats/header/split.js";
import { readToml, TOML_PATH } from "../../formats/header/toml.js";
import { readMarkdown } from "../../formats/header/yaml.js";
import { decode } from "../../formats/text.js";
import type { DiffFile, DiffItem } from "./side.js";

const RENDER_TAG = /\{%-?\s*render\s+["']([^"'\n]+)["']([\s\S]{0,500}?)-?%\}/g;
const COMMENT = /(?<!\S)#.*/g;

/** An item that is written in JSON is all header. */
export const readDocument = memoized(({ settings, prompt, path, files }: DiffItem): Document => {
  if (settings) return { header: new Header(Object.entries(settings), "", 1), body: "", bodyLine: 1 };
  const text = decode((files[0] as DiffFile).bytes);
  if (prompt) return DIALECTS[prompt.compiled.dialect].split(text) as Document;
  return TOML_PATH.test(path) ? (readToml(text) as Document) : readMarkdown(text);
});

/** The body, with each partial in the place where it is first rendered. One rendering would show only one branch. */
export function wholeText(item: DiffItem): string {
  const partials = new Map(item.files.flatMap(({ role, path, bytes }) => (role === "partial" ? [[path, bytes]] : [])));
  const take = (path: string): string => {
    const { body } = splitMarkdown(decode(partials.get(path) as Buffer));
    partials.delete(path);
    return expand(body);
  };
  const expand = (template: string): string =>
    template.replace(RENDER_TAG, (tag, name: string, values: string) => {
      const path = [...partials.keys()].find((each) => isPartialNamed(name, each));
      return path === undefined ? tag : (values.trim() && `${tag}\n`) + take(path);
    });
  let text = expand(readDocument(item).body);
  // No partial goes unseen, however its tag is spelt.
  for (const path of partials.keys()) text += `\n${take(path)}`;
  return text;
}

function isPartialNamed(name: string, path: string): boolean {
  return [path, path.replace(/\.(?:md|liquid)$/, "")].some((each) => `/${each}`.endsWith(`/_partials/${name}`));
}

/** Each key, value and comment of a header. It is delivered as it is, so all of that reaches people. */
export function headerTexts(document: Document): string[] {
  return [...textsIn(document.header.entries), ...commentsIn(document)];
}

/** A `#` inside a value starts none. */
export function commentsIn({ header }: Document): string[] {
  const values = textsIn(header.entries).join("\n");
  return (header.source.match(COMMENT) ?? [])
    .map((comment) => comment.trim())
    .filter((comment) => !values.includes(comment.replace(/["']+$/, "")));
}

export function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (Array.isArray(value)) return value.flatMap(textsIn);
  return isObject(value) ? textsIn(Object.entries(value)) : [];
}
