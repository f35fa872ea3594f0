// Names that are valid on every system: on Windows, and on disks that ignore letter case or Unicode's normal forms.

import { hash } from "node:crypto";
import type { SharedItem } from "../../framework/share/share.js";
import { slugOf } from "../../library/formats/skills/slug.js";
import { ancestorsOf } from "../../library/trees/paths.js";

const FORBIDDEN = /[<>:"\\|?*\p{Cc}\p{Cf}\p{Cs}]|[. ]$/u;
const DEVICE = /^(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?=\.|$)/i;
/** A skill that held a repository's settings could make git run a command. */
const GIT_FOLDER = /^(?:\.git|git~1)$/i;
const LONGEST_SEGMENT_BYTES = 255;
const LONGEST_PATH_BYTES = 512;
/** In characters. At four bytes each, there is room for a suffix and an extension. */
const LONGEST_COMMAND = 56;
const LONGEST_SKILL = 64;

/** Equal for names that some disk takes for the same. */
export function folded(name: string): string {
  return name.normalize("NFD").toUpperCase().toLowerCase();
}

export function staysInside(path: string): boolean {
  return !/^[a-z]:[/\\]|\0/i.test(path) && path.split(/[/\\]/).every((segment) => !/^\.{0,2}$/.test(segment));
}

/** The first of a skill's paths that some system refuses, or takes for another of them. */
export function unportablePath(paths: string[]): string | undefined {
  const spellings = new Map<string, string>();
  return paths.find((path) => {
    if (Buffer.byteLength(path) > LONGEST_PATH_BYTES || !path.split("/").every(isPortable)) return true;
    if (spellings.has(folded(path))) return true;
    spellings.set(folded(path), "");
    return ancestorsOf(path).some((parent) => {
      const spelling = spellings.get(folded(parent)) ?? parent;
      spellings.set(folded(parent), parent);
      return spelling !== parent;
    });
  });
}

function isPortable(segment: string): boolean {
  const isRefused = FORBIDDEN.test(segment) || DEVICE.test(segment) || GIT_FOLDER.test(segment);
  return !isRefused && Buffer.byteLength(segment) <= LONGEST_SEGMENT_BYTES;
}

/** What a command's file is called, without its extension. */
export function commandName(name: string): string {
  const words = name.normalize().replace(/[^\p{L}\p{M}\p{N}_.-]+/gu, "-");
  const cut = [...words].slice(0, LONGEST_COMMAND * 4).join("");
  const fitted = Buffer.byteLength(cut) > LONGEST_COMMAND * 4 ? [...cut].slice(0, LONGEST_COMMAND).join("") : cut;
  return (fitted.replace(/^[.-]+|[.-]+$/g, "") || "prompt").replace(DEVICE, "$&-prompt");
}

/** What a skill's folder and header call it. */
export function skillName(name: string): string {
  return slugOf(name).replace(DEVICE, "$&-skill");
}

/**
 * A different name for each item. Of those that `nameOf` calls the same, one keeps the name: a skill before a prompt,
 * and one that was called so anyway before the rest. The others get a suffix, which depends on their own names alone.
 */
export function distinctNames(items: SharedItem[], nameOf: (name: string) => string): Map<SharedItem, string> {
  const named = items.map((item) => {
    const name = nameOf(item.name);
    return { item, name, rank: `${Number(name !== item.name)}${Number(item.kind !== "skill")}${item.name}` };
  });
  const taken = new Set<string>();
  const names = new Map<SharedItem, string>();
  const losers = named
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .filter(({ item, name }) => {
      if (taken.has(folded(name))) return true;
      taken.add(folded(name));
      names.set(item, name);
      return false;
    });
  for (const { item, name } of losers) {
    const suffix = hash("sha256", `${item.kind} ${item.name}`).slice(0, 6);
    const longer = `${nameOf([...name].slice(0, LONGEST_SKILL - 1 - suffix.length).join(""))}-${suffix}`;
    if (!taken.has(folded(longer))) names.set(item, longer);
    taken.add(folded(longer));
  }
  return names;
}
