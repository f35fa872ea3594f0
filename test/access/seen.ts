import { everything } from "../files/support.js";
import { marksIn } from "./trees.js";

/** The paths of the files that a caller gets as prompts and skills. */
export async function seenBy(client) {
  return marksIn(JSON.stringify(await everything(client))).map((mark) => mark.split("@")[0]);
}
