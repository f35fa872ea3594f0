// What the dialects share when they write a prompt that came from another.

import type { JsonObject } from "../../../framework/protocol/types.js";
import type { Portable } from "../definition.js";
import type { BodyPart, Slot } from "../parts.js";
import { writeYaml } from "../yaml.js";
import { requestFor } from "./template.js";

/** U+2060, the word joiner. It has no width, so a model reads on, but a host no longer sees a directive. */
export const GAP = "\u2060";
/** Holds the place of a placeholder or directive while the text around it is made inert. No text file has one. */
export const LIVE = "\0";

/** One word of what the person types. */
interface WordSlot {
  name: string;
  /** From 0. */
  position: number;
  takesRest?: boolean;
}

/** How a host spells things. What it has no way to spell is put in words, for the model. */
interface Syntax {
  input?: string;
  word?(word: WordSlot): string | undefined;
  /** Only for a host that asks before it runs a command, since a conversion must grant nothing. */
  shell?(command: string): string | undefined;
  file?(path: string): string;
  /** The places where a gap keeps an `@` from attaching a file. */
  mention?: RegExp;
  /** Makes all of the text inert, and leaves each `LIVE` in its place. */
  defuse?(text: string): string;
}

export function separate(text: string, gaps: RegExp): string {
  return text.replace(gaps, GAP);
}

export function writeBody(prompt: Portable, syntax: Syntax): { text: string; usesWords: boolean } {
  const slots = slotsIn(prompt.parts);
  const spell = ({ name, word, takesRest }: Slot): string | undefined =>
    word === undefined ? syntax.input : syntax.word?.({ name, position: word, takesRest });
  const canSpell = slots.every(spell);
  // A text about HTML may have an `<input>` of its own.
  const isTaken = (name: string): boolean =>
    prompt.parts.some((part) => typeof part === "string" && part.includes(`<${name}>`));
  const names = new Set(slots.map(({ name }) => name));
  const taken = new Set([...names].filter(isTaken));
  const markFor = ({ name }: Slot): string => (taken.has(name) ? `<${name} from the user>` : `<${name}>`);

  const live: string[] = [];
  const hold = (spelling: string): string => {
    live.push(spelling);
    return LIVE;
  };
  const write = (part: BodyPart): string => {
    if (typeof part === "string") return part;
    if (part.kind === "slot") return (part.lead ?? "") + (canSpell ? hold(spell(part) ?? "") : markFor(part));
    if (part.kind === "file") return syntax.file ? hold(syntax.file(part.path)) : part.written;
    const command = part.parts.map(write).join("");
    // Hosts quote a value for the shell in different ways, so only a fixed command means the same in another.
    const directive = prompt.runsDirectives && slotsIn(part.parts).length === 0 ? syntax.shell?.(command) : undefined;
    return directive ? hold(directive) : requestFor(command);
  };
  let text = prompt.parts.map(write).join("");
  if (!canSpell) {
    text += `\n\n${explainMarks(slots, markFor)}`;
    if (syntax.input) text += ` The user wrote: ${hold(syntax.input)}`;
  }

  if (syntax.mention) text = withoutMentions(text, syntax.mention, prompt.attachesMentions);
  let next = 0;
  text = (syntax.defuse?.(text) ?? text).replaceAll(LIVE, () => live[next++] ?? "");
  return { text: prompt.edit?.(text) ?? text, usesWords: canSpell && slots.some(({ word }) => word !== undefined) };
}

export function slotsIn(parts: BodyPart[]): Slot[] {
  return parts.flatMap((part) => {
    if (typeof part === "string" || part.kind === "file") return [];
    return part.kind === "slot" ? part : slotsIn(part.parts);
  });
}

function explainMarks(slots: Slot[], markFor: (slot: Slot) => string): string {
  const meanings = new Map<string, string>();
  for (const slot of slots.toSorted((a, b) => (a.word ?? -1) - (b.word ?? -1))) {
    const { word, takesRest } = slot;
    const share = word === undefined ? "all" : takesRest ? `all from word ${word + 1} on` : `word ${word + 1}`;
    meanings.set(markFor(slot), `${markFor(slot)} stands for ${share}`);
  }
  return `In this text, ${[...meanings.values()].join(", and ")} of what the user wrote with this request.`;
}

/** An `@path` after a space stays if the file's own host attaches it too. */
function withoutMentions(text: string, mention: RegExp, isMeant: boolean): string {
  return text.replace(mention, (_, gap: number) => {
    const sign = text[gap] === "@" ? gap : gap - 1;
    return isMeant && /\s/.test(text[sign - 1] ?? " ") ? "" : GAP;
  });
}

export function invokerKeys({ userInvocable, disableModelInvocation }: Portable): JsonObject {
  return { "user-invocable": userInvocable, "disable-model-invocation": disableModelInvocation };
}

export function markdownFile(header: JsonObject, body: string): string {
  return `---\n${writeYaml(header)}---\n\n${body}\n`;
}
