import { endLine, transcript } from "../../../framework/content/transcript.js";
import type { PromptMessage } from "../../../index.js";
import { readAssignments } from "../assignments.js";
import { type QueryFlags, refuseUnknownArguments, withClient } from "../client.js";
import { paint, print, printJson, verbatim } from "../terminal/output.js";

export async function get(path: string, name: string, words: string[], flags: QueryFlags): Promise<number> {
  const args = await readAssignments(words);
  return withClient(path, flags, async (client) => {
    await refuseUnknownArguments(client, name, Object.keys(args));
    const result = await client.getPrompt(name, args);
    await (flags.json ? printJson(result) : print(forStdout(result.messages)));
  });
}

function forStdout(messages: PromptMessage[]): string {
  const text = transcript(messages, { label: (label) => paint("cyan", label), text: verbatim });
  return process.stdout.isTTY ? endLine(text) : text;
}
