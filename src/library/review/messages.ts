import { transcript } from "../../framework/content/transcript.js";
import type { PromptMessage } from "../../framework/protocol/types.js";

/** The messages as `cuecard get` prints them, with the same line ends on every system. */
export function plainTranscript(messages: PromptMessage[]): string {
  return transcript(messages).replace(/\r\n?/g, "\n");
}
