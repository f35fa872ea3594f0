// A prompt's or a skill's own file, in a host's dialect.

import type { Contents } from "../../framework/share/share.js";
import { type ConvertTarget, convertPrompt } from "../../library/formats/convert.js";
import type { Referenced, ReferenceResolver } from "../../library/formats/definition.js";
import { ancestorsOf, joinPath, resolveInside } from "../../library/trees/paths.js";
import type { DeliveredFile } from "./delivery.js";
import { newFile, withBytes } from "./files.js";
import type { ItemOffer } from "./offers.js";

/** Throws if it cannot be written in that dialect. */
export async function convert(
  offer: ItemOffer,
  given: { name: string; bytes: Uint8Array; edit?(text: string): string },
  target: ConvertTarget,
  contents: Contents,
): Promise<{ file: DeliveredFile; runsCommands: boolean }> {
  const dialect = offer.kind === "prompt" ? offer.dialect : "skill";
  const converted = await convertPrompt({ ...given, dialect, references: referenceResolver(offer, contents) }, target);
  if ("reason" in converted) throw new Error(converted.reason);
  return { file: newFile(converted.path, converted.bytes), runsCommands: converted.runsCommands };
}

/** The reader has found each file already, so the nearest that the prompt uses is the one that it means. */
function referenceResolver({ id, used = [] }: ItemOffer, contents: Contents): ReferenceResolver {
  function first(paths: (string | undefined)[]): Referenced {
    const [file] = paths.flatMap((path) => used.find((each) => each.path === path) ?? []);
    if (!file) throw new Error("it needs other files of the library");
    return { path: file.path, bytes: Buffer.from(withBytes(file, contents).bytes) };
  }
  const partialsIn = (folder: string, name: string): string[] =>
    [".md", ".liquid", ""].map((extension) => joinPath(folder, `_partials/${name}${extension}`));
  return {
    partial: (name) => first(ancestorsOf(id).flatMap((folder) => partialsIn(folder, name))),
    attachment: (reference) => first(ancestorsOf(id).map((folder) => resolveInside(folder, reference))),
  };
}
