// Writes a prompt file again in another host's dialect, from only what a server sends of it.

import { messageOf } from "../../framework/support/errors.js";
import type { Dialect, DialectName, Portable, ReferenceResolver } from "./definition.js";
import { chooseDialect, DIALECTS } from "./dialects/index.js";
import { asDialectInput } from "./dialects/input.js";
import { argumentHint } from "./dialects/template.js";
import { LIVE, slotsIn } from "./dialects/writing.js";
import type { Document } from "./header/header.js";
import type { BodyPart, Slot } from "./parts.js";
import { readDescription, readSettings } from "./settings.js";
import { memoizedByBytes } from "./support.js";
import { decode } from "./text.js";

export type ConvertTarget = "command" | "gemini" | "opencode" | "cursor" | "skill";

interface ConvertedFile {
  dialect: string;
  /** What it is to be called. */
  name: string;
  bytes: Uint8Array;
  /** Its partials and attachments. */
  references?: ReferenceResolver;
  /** A last change to its text, such as to the paths in it. */
  edit?(text: string): string;
}

interface Converted {
  /** In the host's folder of commands or skills. */
  path: string;
  bytes: Uint8Array;
  /** Whether the host may run commands for it: it has a directive, a hook, or leave to use the shell. */
  runsCommands: boolean;
}

/** Why a prompt must stay on MCP, as a clause: "it has Liquid logic". */
interface Unconverted {
  reason: string;
}

/** One file is converted for several hosts in a row. */
const splitFile = memoizedByBytes((bytes: Uint8Array, dialect: Dialect) => dialect.split(decode(bytes)));

/** A file that means the same to a host of `target`, under `name`. It is the same bytes if they do. Never rejects. */
export async function convertPrompt(file: ConvertedFile, target: ConvertTarget): Promise<Converted | Unconverted> {
  try {
    return await convert(file, dialectNamed(file.dialect), DIALECTS[target]);
  } catch (error) {
    return { reason: messageOf(error) };
  }
}

/** Whether the host that a dialect is of never lets the model start such a file. */
export function isForPeopleOnly(dialect: string): boolean {
  return Object.hasOwn(DIALECTS, dialect) && dialectNamed(dialect).isForPeopleOnly === true;
}

function dialectNamed(name: string): Dialect {
  if (Object.hasOwn(DIALECTS, name)) return DIALECTS[name as DialectName];
  throw new Error(`this version of Cuecard does not know its dialect, '${name}'`);
}

async function convert(file: ConvertedFile, given: Dialect, target: Dialect): Promise<Converted> {
  const { name, bytes } = file;
  const { writer } = target;
  const document = splitFile(bytes, given);
  if (!document || !writer) throw new Error("it holds no prompt that the host could take");
  const dialect = chooseDialect(document, given);

  const path = writer.pathOf(name);
  if (dialect === target) {
    const named = writer.adapt?.(bytes, asDialectInput(document), name) ?? bytes;
    const edited = withEditedBody(named, target, file.edit);
    return { path, bytes: edited, runsCommands: target.runsCommands?.(document) ?? false };
  }

  const prompt = await readPortable(file, document, dialect);
  if (prompt.userInvocable === false && target.isForPeopleOnly) throw new Error("only the model may use it");
  const text = await writer.write(prompt);
  const written = target.runsCommands && target.split(text);
  return { path, bytes: Buffer.from(text), runsCommands: Boolean(written && target.runsCommands?.(written)) };
}

/** The header stays as it is written. So does a body that TOML's escapes spell in another way. */
function withEditedBody(bytes: Uint8Array, dialect: Dialect, edit: ConvertedFile["edit"]): Uint8Array {
  const body = edit && splitFile(bytes, dialect)?.body;
  const edited = body && edit(body);
  if (!body || edited === body) return bytes;
  const text = decode(bytes);
  const start = text.lastIndexOf(body);
  return start === -1 ? bytes : Buffer.from(text.slice(0, start) + edited + text.slice(start + body.length));
}

async function readPortable(file: ConvertedFile, document: Document, dialect: Dialect): Promise<Portable> {
  if (document.body.includes(LIVE)) throw new Error("it holds a NUL character");
  const { name, references, edit } = file;
  const source = asDialectInput(document, references);
  const { args, parts } = await dialect.read(source);
  if (!Array.isArray(parts)) throw new Error(parts.needsServer);
  const { userInvocable, disableModelInvocation } = readSettings(source, name);
  const used = new Set(slotsIn(parts).map((slot) => slot.name));
  const names = args.map((arg) => arg.name).filter((argument) => used.has(argument));
  const typed = asTyped(names, parts);
  return {
    ...typed,
    name,
    description: readDescription(document, dialect),
    hint: hintFor(argumentHint(document), names, typed.words),
    userInvocable,
    disableModelInvocation: disableModelInvocation ?? dialect.isForPeopleOnly,
    edit,
    runsDirectives: dialect.runsCommands !== undefined,
    attachesMentions: dialect.attachesMentions ?? false,
  };
}

/**
 * In a host, a command is followed by one line. A lone argument is all of it, and several are its words, in order.
 * Free text among them comes last, and takes the rest.
 */
function asTyped(names: string[], parts: BodyPart[]): Pick<Portable, "parts" | "words"> {
  const slots = slotsIn(parts);
  // Every host adds what was typed to a text that has no place for it.
  if (slots.length === 1 && slots[0]?.lead === "\n\n") {
    return { parts: parts.filter((part) => part !== slots[0]), words: [] };
  }

  const isOneLine = names.length === 1;
  const count = isOneLine ? slots.reduce((most, { word = -1 }) => Math.max(most, word + 1), 0) : names.length;
  const canKeepNames = !isOneLine && names.every((name) => /^(?!ARGUMENTS)[A-Za-z_][\w-]*$/.test(name));
  const words = Array.from(
    { length: count },
    (_, position) => (canKeepNames && names[position]) || `arg${position + 1}`,
  );
  const typed = (slot: Slot): Slot => {
    const word = isOneLine ? slot.word : names.indexOf(slot.name);
    const takesRest = slot.takesRest || (!isOneLine && slot.name === "input" && word === count - 1);
    return { ...slot, word, takesRest, name: word === undefined ? "input" : (words[word] as string) };
  };
  const convertPart = (part: BodyPart): BodyPart => {
    if (typeof part === "string" || part.kind === "file") return part;
    return part.kind === "slot" ? typed(part) : { ...part, parts: part.parts.map(convertPart) };
  };
  return { parts: parts.map(convertPart), words };
}

/** A hint that asks for `KEY=value` no longer holds. */
function hintFor(written: string | undefined, names: string[], words: string[]): string | undefined {
  if (written !== undefined && !names.some((name) => written.includes(`${name}=`))) return written;
  const slots = words.length > 0 ? words : names.filter((name) => name !== "input");
  return slots.map((name) => `[${name}]`).join(" ") || undefined;
}
