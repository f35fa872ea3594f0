// What subagents and instructions share: a header and a text.

import type { Contents, SharedFile } from "../../framework/share/share.js";
import { GAP } from "../../library/formats/dialects/writing.js";
import { splitMarkdown } from "../../library/formats/header/split.js";
import { decode } from "../../library/formats/text.js";
import { withBytes } from "./files.js";
import type { ItemOffer } from "./offers.js";

export function ownFile({ files }: ItemOffer): SharedFile {
  return files[0] as SharedFile;
}

export async function readBody(offer: ItemOffer, contents: Contents): Promise<string> {
  const text = decode(withBytes(ownFile(offer), contents).bytes);
  if (!offer.id.endsWith(".toml")) return splitMarkdown(text).body;
  return String((await import("smol-toml")).parse(text).developer_instructions ?? "").trim();
}

/** A text that never was a prompt, fit to be a skill: no host then runs what looks like a shell directive in it. */
export function inert(text: string): string {
  return text.replace(/(?<=!)(?=`)|(?<=```)(?=!)/g, GAP);
}
