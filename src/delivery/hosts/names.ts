// Names that are valid on every system: on Windows, and on disks that ignore letter case or Unicode's normal forms.

import { hash } from "node:crypto";
import type { HostFiles } from "../../framework/hosts/host.js";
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

/** Those of a folder's paths that some system refuses, or takes for an earlier one. */
export function unportablePaths(paths: string[]): string[] {
  /** By its folded path, how each folder so far is spelt. A file has `null`. */
  const taken = new Map<string, string | null>();
  const clashesAsFolder = (folder: string): boolean => {
    const earlier = taken.get(folded(folder));
    taken.set(folded(folder), folder);
    return earlier !== undefined && earlier !== folder;
  };
  return paths.filter((path) => {
    const isTooLong = Buffer.byteLength(path) > LONGEST_PATH_BYTES;
    if (isTooLong || !staysInside(path) || !path.split("/").every(isPortable) || taken.has(folded(path))) return true;
    taken.set(folded(path), null);
    return ancestorsOf(path).some(clashesAsFolder);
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

const NOT_IN_SKILL_NAME = { ascii: /[^a-z\d_]+/g, any: /[^\p{L}\p{M}\p{N}_]+/gu };

/** What a skill's folder and header call it, as near to `name` as its hosts allow. */
export function skillName(name: string, allowed: HostFiles["skillNames"]): string {
  const letters = allowed === "any" ? name.normalize() : name.normalize("NFKD").replace(/\p{M}/gu, "");
  const spelt = allowed === "strict" ? slugOf(name) : letters.toLowerCase().replace(NOT_IN_SKILL_NAME[allowed], "-");
  const fitted = [...spelt].slice(0, LONGEST_SKILL).join("").replace(/^-|-$/g, "") || "skill";
  const hasLostLetters = allowed !== "any" && /(?![a-z])\p{L}/iu.test(letters);
  const safe = Buffer.byteLength(fitted) > LONGEST_SEGMENT_BYTES ? "skill" : fitted.replace(DEVICE, "$&-skill");
  return hasLostLetters ? withSuffix(safe, name) : safe;
}

/** A name that is told from others by a few characters, which depend on `key` alone. */
export function withSuffix(name: string, key: string): string {
  const suffix = hash("sha256", key).slice(0, 6);
  const start = [...name].slice(0, LONGEST_SKILL - 1 - suffix.length).join("");
  return `${start.replace(/[.-]+$/, "")}-${suffix}`;
}

/** What a plugin's folder and manifest call it. */
export function pluginName(name: string): string {
  return /^[a-z\d][\w.-]{0,63}$/i.test(name) && isPortable(name) ? name : skillName(name, "strict");
}

/** What a host calls the marketplace or the extension. */
export function marketplaceName(library: string): string {
  return skillName(library, "strict");
}
