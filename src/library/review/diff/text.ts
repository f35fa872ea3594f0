// What a prompt gives the model, as texts that can be compared.

import { isObject } from "../../../framework/protocol/guards.js";
import { otherFiles } from "../../../framework/sources/library.js";
import { messageOf } from "../../../framework/support/errors.js";
import type { Argument } from "../../formats/definition.js";
import { DIALECTS } from "../../formats/dialects/index.js";
import { digestOf } from "../../formats/digest.js";
import type { Document } from "../../formats/header/header.js";
import { splitMarkdown } from "../../formats/header/split.js";
import { decode, isText } from "../../formats/text.js";
import type { CompiledPromptFile as Version } from "../../reader/source/prompt-file.js";
import { plainTranscript } from "../messages.js";
import { patchOf } from "../patch.js";
import type { Patch } from "./change.js";
import type { Served } from "./side.js";

const RENDER_TAG = /\{%-?\s*render\s+["']([^"'\n]+)["']([\s\S]{0,500}?)-?%\}/g;
const COMMENT = /(?<!\S)#.*/g;
/** The keys whose changes are findings. */
const JUDGED_KEYS = ["roles", "permissions", "user-invocable", "disable-model-invocation", "arguments"];
const SAMPLES: Record<string, unknown> = { number: 1, integer: 1, boolean: true, array: [], object: {} };

/** Without `before`, all is new. */
export async function patchesOf(before: Served | undefined, after: Served): Promise<Patch[]> {
  const [old, now] = [before?.prompt.file, after.prompt.file];
  const patches: Patch[] = [];
  const add = (of: string, was = "", is = ""): void => void patches.push({ of, lines: patchOf(was, is) });
  if (old !== now) {
    if (old?.bytes !== now.bytes) add("header", old && (await headerOf(old)), await headerOf(now));
    const [was, is] = [before && old && (await templateOf(before, old)), await templateOf(after, now)];
    if (was !== is) add("text", was, is);
    // The same template gives another text with other defaults, or in another dialect.
    else if (old && old.bytes !== now.bytes) add("text", await sampleOf(old), await sampleOf(now));
  }
  const [had, has] = [before && old ? filesOf(before, old) : new Map(), filesOf(after, now)];
  for (const path of new Set([...had.keys(), ...has.keys()])) {
    const [was, is] = [had.get(path), has.get(path)];
    if (was?.bytes !== is?.bytes || was?.isExecutable !== is?.isExecutable) add(path, was && show(was), is && show(is));
  }
  return patches.filter(({ lines }) => lines.length > 0);
}

export async function bodyOf({ prompt: { file } }: Served): Promise<string> {
  // Markdown's header need not be parsed for this.
  return (file.dialect === "gemini" ? await documentOf("gemini", file.bytes) : splitMarkdown(decode(file.bytes))).body;
}

async function documentOf(dialect: keyof typeof DIALECTS, bytes: Uint8Array): Promise<Document> {
  return (await DIALECTS[dialect].split(decode(bytes))) as Document;
}

/** The body, with each partial in the place where it is first rendered. One rendering would show only one branch. */
async function templateOf(served: Served, { used }: Version): Promise<string> {
  const partials = new Map(used.flatMap(({ path, bytes, isAttached }) => (isAttached ? [] : [[path, bytes]])));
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
  let template = expand(await bodyOf(served));
  // No partial goes unseen, however its tag is spelt.
  for (const path of partials.keys()) template += `\n${take(path)}`;
  return template;
}

function isPartialNamed(name: string, path: string): boolean {
  return [path, path.replace(/\.(?:md|liquid)$/, "")].some((each) => `/${each}`.endsWith(`/_partials/${name}`));
}

/** The text with the defaults, and a stand-in for each other value. */
async function sampleOf(file: Version): Promise<string> {
  const args = (file.compiled.definition.args ?? []) as Argument[];
  const sample = (arg: Argument): unknown => arg.default ?? arg.enum?.[0] ?? SAMPLES[arg.type ?? ""] ?? `<${arg.name}>`;
  try {
    const rendered = await file.renderer()(Object.fromEntries(args.map((arg) => [arg.name, sample(arg)])));
    return typeof rendered === "string" ? rendered : plainTranscript(rendered);
  } catch (error) {
    return `(${messageOf(error)})`;
  }
}

/** A line for each setting and comment, in an order and a spelling that reformatting does not change. */
async function headerOf({ compiled: draft, bytes }: Version): Promise<string> {
  const document = await documentOf(draft.dialect, bytes);
  const { header, body } = document;
  const isBody = (key: string): boolean => key === "prompt" && header.text(key) === body.trim();
  const keys = [...header.keys()].filter((key) => !JUDGED_KEYS.includes(key) && !isBody(key));
  const settings = keys.sort().map((key) => [key, header.get(key)]);
  for (const { name, title, description, complete } of (header.has("arguments") && draft.definition.args) || []) {
    for (const [key, value] of Object.entries({ title, description, complete })) {
      if (value !== undefined) settings.push([`arguments.${name}.${key}`, value]);
    }
  }
  const lines = settings.map(([key, value]) => `${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`);
  return [...lines, ...commentsIn(document)].join("\n");
}

/** Each key, value and comment of its header. `sync` writes the header as it is, so all of that reaches people. */
export async function headerTextsOf({ prompt: { file } }: Served): Promise<string[]> {
  const document = await documentOf(file.dialect as keyof typeof DIALECTS, file.bytes);
  return [...textsIn(document.header.entries), ...commentsIn(document)];
}

/** A `#` inside a value starts none. */
function commentsIn({ header }: Document): string[] {
  const values = textsIn(header.entries).join("\n");
  return (header.source.match(COMMENT) ?? [])
    .map((comment) => comment.trim())
    .filter((comment) => !values.includes(comment.replace(/["']+$/, "")));
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (Array.isArray(value)) return value.flatMap(textsIn);
  return isObject(value) ? textsIn(Object.entries(value)) : [];
}

interface File {
  bytes: Uint8Array;
  isExecutable?: boolean;
}

/** Its attachments, and the files that go with it. */
function filesOf({ prompt: { bundle } }: Served, { used }: Version): Map<string, File> {
  const attached = used.filter(({ isAttached }) => isAttached);
  const bundled = bundle ? otherFiles(bundle) : [];
  return new Map<string, File>([
    ...attached.map(({ reference, bytes }) => [reference, { bytes }] as const),
    ...bundled.map((file) => [file.path, file] as const),
  ]);
}

function show({ bytes, isExecutable }: File): string {
  const content = isText(bytes) ? decode(bytes) || "(empty)" : `(${bytes.length} bytes, ${digestOf(bytes)})`;
  return isExecutable ? `(executable)\n${content}` : content;
}
