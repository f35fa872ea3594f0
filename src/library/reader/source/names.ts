// The names that a prompt or bundle would like. They follow from its own path; the server settles the clashes.

import { normalName } from "../../../framework/sources/entry.js";
import type { Named } from "../../../framework/sources/library.js";
import { countsOf } from "../../../framework/support/maps.js";
import { digestOf } from "../../formats/digest.js";
import type { Draft } from "../../formats/read.js";
import { pathFrom } from "../../trees/paths.js";
import type { Candidate } from "../folder/discover.js";

export type Names = Named["names"];

export function depthOf({ file, dialect }: Candidate): number {
  let slashes = 0;
  for (let at = file.path.indexOf("/"); at !== -1; at = file.path.indexOf("/", at + 1)) slashes++;
  return Math.max(0, dialect.isFolder ? slashes - 1 : slashes);
}

/** `db/seed.md` is `seed`, then `db.seed`. In a plugin, the plugin's name comes before the folders above it. */
export function promptNames(candidate: Candidate): Names {
  return qualified(candidate, candidate.name, (folder) => folder.replace(/^\.+/, ""), ".");
}

/** As the plugin's host calls it, and as its header does. */
export function aliasesOf({ name, place: { plugin } }: Candidate, { aliases }: Draft): string[] {
  return plugin ? [...aliases, ...[name, ...aliases].map((each) => `${plugin.name}.${each}`)] : aliases;
}

/** A skill's URI ends in the name that its header gives. Each part must do as a host name. */
export function bundleNames(candidate: Candidate, { skillFile }: Draft): Names {
  const name = skillFile?.frontmatter.name ?? `${hostName(candidate.name)}-files`;
  return qualified(candidate, name, hostName, "/");
}

/**
 * `x.md` and `x.toml` share every name. Each of such rivals gets one more, the first of `lastResorts` that no other
 * has.
 */
export function makeDistinct<Item extends { names: Names }>(
  items: Item[],
  lastResorts: (item: Item) => string[],
): void {
  const shortNames = normalCountsOf(items.map(({ names }) => names[0]));
  if (shortNames.size === items.length) return;
  const lastNames = normalCountsOf(items.map(({ names }) => names.at(-1) as string));
  const rivals = items.filter(({ names }) => {
    if (shortNames.get(normalName(names[0])) === 1) return false;
    const last = normalName(names.at(-1) as string);
    return lastNames.get(last) !== 1 || (names.length > 1 && shortNames.has(last));
  });
  const resorts = normalCountsOf(rivals.flatMap(lastResorts));
  for (const item of rivals) {
    const choices = lastResorts(item);
    item.names = [...item.names, choices.find((name) => resorts.get(normalName(name)) === 1) ?? (choices[0] as string)];
  }
}

export function promptLastResorts({ file }: Candidate): string[] {
  const dotted = file.path.replace(/^\.+/, "").replaceAll("/", ".");
  return [dotted, `${pathDigest(file.path)}.${dotted}`];
}

export function bundleLastResorts({ file }: Candidate, [name]: Names): string[] {
  return [`${pathDigest(file.path)}/${name}`];
}

export function isNamedAlike(a: Omit<Named, "depth">, b: Omit<Named, "depth">): boolean {
  const isSameList = (one: readonly string[] = [], other: readonly string[] = []): boolean =>
    one.length === other.length && one.every((name, index) => name === other[index]);
  const hasRules = a.rules?.length || b.rules?.length;
  return (
    isSameList(a.names, b.names) &&
    isSameList(a.aliases, b.aliases) &&
    (!hasRules || JSON.stringify(a.rules) === JSON.stringify(b.rules))
  );
}

function pathDigest(path: string): string {
  return digestOf(Buffer.from(path)).slice(-8);
}

function normalCountsOf(names: string[]): Map<string, number> {
  return countsOf(names.map(normalName));
}

function qualified(candidate: Candidate, name: string, spell: (folder: string) => string, separator: string): Names {
  const { file, place } = candidate;
  const withFolders = (folders: string[]): [string, ...string[]] => {
    const names: [string, ...string[]] = [name];
    for (const folder of folders.reverse()) names.push(spell(folder) + separator + names.at(-1));
    return names;
  };
  const byPath = withFolders(foldersOf(candidate, file.path));
  if (!place.plugin) return byPath;
  const names = withFolders([place.plugin.name, ...foldersOf(candidate, pathFrom(place.path, file.path))]);
  const full = byPath.at(-1) as string;
  return names.includes(full) ? names : [...names, full];
}

/** A skill's or pattern's own folder gives its name, and is not in front of it. */
function foldersOf({ dialect }: Candidate, path: string): string[] {
  return path.split("/").slice(0, dialect.isFolder ? -2 : -1);
}

function hostName(name: string): string {
  return name
    .replace(/^\.+/, "")
    .toLowerCase()
    .replace(/[^\w-]+/g, "-");
}
