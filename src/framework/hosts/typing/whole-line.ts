// Gemini CLI gives loose words only to required arguments, and all of them to a lone one, which may get "". So one is
// added for the line, and the prompt's own are listed as optional, for `--name=value`.

import { type Typing, unusedName } from "./typing.js";
import { fillInOrder, spaced } from "./words.js";

const LINE = "text";
/** The host removes backslashes. This is the one trace that it leaves: `C:\Users\me` comes as `C:Usersme`. */
const DRIVE_WITHOUT_SLASH = /\b[A-Z]:[^\s/\\]/;
const LOST_BACKSLASHES =
  "(This host removes backslashes from what the user types, so a Windows path above lacks them.)";

export const wholeLine: Typing = {
  list: (listed, fields) => [
    ...listed.map((argument) => ({ ...argument, required: false })),
    {
      name: unusedName(LINE, fields),
      description: "All that you type without a name. It may be empty",
      required: true,
    },
  ],

  read(sent, fields) {
    const line = sent[unusedName(LINE, fields)];
    if (typeof line !== "string") return { args: sent };
    const { args, leftOver } = fillInOrder(fields, line === "" ? [] : line.split(" "), spaced, sent);
    const added = leftOver.length > 0 ? `The user added: ${spaced(leftOver)}` : undefined;
    if (!DRIVE_WITHOUT_SLASH.test(line)) return { args, note: added };
    return { args, note: added ? `${added}\n${LOST_BACKSLASHES}` : LOST_BACKSLASHES };
  },
};
