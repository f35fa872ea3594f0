// A template as one text with places for its values, which is all that a host's own command can hold.

import { Output, type Template, TypeGuards } from "liquidjs";
import { codeBlock } from "../../../framework/content/messages.js";
import type { JsonObject, PromptMessage } from "../../../framework/protocol/types.js";
import type { Argument, DialectOutput } from "../definition.js";
import type { BodyPart } from "../parts.js";

/** Tags that give the same whatever the values are. */
const PLAIN_TAGS = ["raw", "comment", "#", "role", "attach", "render"];
/** `{{ name }}`, perhaps with a default, and perhaps in a code block. */
const PLAIN_OUTPUT =
  /^([\p{L}\p{N}_-]+)(?:\s*\|\s*default:\s*("[^"]*"|'[^']*'|[\d.]+))?(?:\s*\|\s*code_block(?::\s*(?:"\w*"|'\w*'))?)?$/u;
/** Stands on both sides of an argument's name while the template is rendered. No text file has one. */
const MARK = "\0";

/** `linked` has each tag and output of the prompt and its partials. */
export function flattenTemplate(
  linked: Template[],
  args: Argument[],
  render: (values: JsonObject) => PromptMessage[],
): DialectOutput["parts"] {
  if (!linked.every(isPlain)) return { needsServer: "it has Liquid logic or filters" };
  const messages = render(Object.fromEntries(args.map(({ name }) => [name, MARK + name + MARK])));
  const texts = messages.map(messageText);
  if (texts.includes(undefined)) return { needsServer: "it attaches a file that is not text" };

  const isDialogue = messages.some(({ role }) => role === "assistant");
  const labelled = messages.map(({ role }, index) => {
    const isNewSpeaker = isDialogue && role !== messages[index - 1]?.role;
    return `${isNewSpeaker ? `${role === "user" ? "User" : "Assistant"}:\n` : ""}${texts[index]}`;
  });
  const pieces = labelled.join("\n\n").split(MARK);
  const parts = pieces.map((piece, index): BodyPart => (index % 2 === 0 ? piece : { kind: "slot", name: piece }));
  const used = args.filter(({ name }) => pieces.some((piece, index) => index % 2 === 1 && piece === name));
  const told = used.flatMap((arg, position) => explainArgument(arg, used.length > 1 ? position : undefined, linked));
  return told.length > 0 ? [...parts, `\n\n${told.join("\n")}`] : parts;
}

function isPlain(template: Template): boolean {
  const { token } = template;
  if (template instanceof Output) return PLAIN_OUTPUT.test(template.token.content);
  if (!TypeGuards.isTagToken(token) || !PLAIN_TAGS.includes(token.name)) return false;
  // A partial may be given values, but not a list to go through, nor a value's member.
  return token.name !== "render" || !/\bfor\s|[.[(]/.test(token.args.replace(/"[^"]*"|'[^']*'/g, ""));
}

function messageText({ content }: PromptMessage): string | undefined {
  if (content.type === "text") return content.text;
  if (content.type !== "resource" || !("text" in content.resource)) return undefined;
  const { uri, text } = content.resource;
  return `The file ${decodeURIComponent(uri.slice(uri.lastIndexOf("/") + 1))}:\n${codeBlock(text)}`;
}

/** What a server would check or fill in, told to the model. `position` is absent for a lone argument. */
function explainArgument(arg: Argument, position: number | undefined, linked: Template[]): string[] {
  const fallback = arg.default === undefined ? defaultFilterOn(arg.name, linked) : JSON.stringify(arg.default);
  const facts = [
    arg.enum && `It is one of: ${arg.enum.join(", ")}.`,
    !arg.enum && arg.type && arg.type !== "string" && `Its type is ${arg.type}.`,
    fallback && `If it is left out, use ${fallback}.`,
  ].filter(Boolean);
  const share = position === undefined ? "what the user wrote" : `word ${position + 1} of what the user wrote`;
  return facts.length > 0 ? [`The value "${arg.name}" is ${share} with this request. ${facts.join(" ")}`] : [];
}

function defaultFilterOn(name: string, linked: Template[]): string | undefined {
  const outputs = linked.map((each) => (each instanceof Output ? PLAIN_OUTPUT.exec(each.token.content) : null));
  return outputs.find((match) => match?.[1] === name && match[2])?.[2];
}
