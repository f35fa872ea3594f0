// The names that an item would like. They follow from its own path; the server settles the clashes.

import { normalName } from "../../../framework/sources/entry.js";
import type { Named } from "../../../framework/sources/library.js";
import { countsOf } from "../../../framework/support/maps.js";
import { digestOf } from "../../formats/digest.js";
import { pathFrom } from "../../trees/paths.js";
import type { Candidate } from "../folder/discover.js";

export type Names = Named["names"];

export function depthOf({ file, own }: Candidate): number {
  let slashes = 0;
  for (let at = file.path.indexOf("/"); at !== -1; at = file.path.indexOf("/", at + 1)) slashes++;
  return Math.max(0, own ? slashes - 1 : slashes);
}

/** `db/seed.md` is `seed`, then `db.seed`. In a plugin, the plugin's name comes before the folders above it. */
export function itemNames(candidate: Candidate): Names {
  return qualifiedNames(candidate, candidate.name, withoutDots, ".");
}

/** As its header calls it, and as the plugin's host does. */
export function aliasesFor({ name, place: { plugin } }: Candidate, inHeader: string[]): string[] {
  return plugin ? [...inHeader, ...[name, ...inHeader].map((each) => `${plugin.name}.${each}`)] : inHeader;
}

/** A skill's URI ends in the name that its header gives. Each part must do as a host name. */
export function bundleNames(candidate: Candidate, skillName: string | undefined): Names {
  return qualifiedNames(candidate, skillName ?? `${hostName(candidate.name)}-files`, hostName, "/");
}

/** `x.md` and `x.toml` share every name. Each of such rivals gets the first of its `choices` that no other has. */
export function findLastResorts<Item extends { names: Names }>(
  items: Item[],
  choices: (item: Item) => string[],
): Map<Item, string | undefined> {
  const shortNames = countNames(items.map(({ names }) => names[0]));
  const clashing = items.filter(({ names }) => shortNames.get(normalName(names[0])) !== 1);
  if (clashing.length === 0) return new Map();
  const lastNames = countNames(items.map(({ names }) => names.at(-1) as string));
  const rivals = clashing.filter(({ names }) => {
    const last = normalName(names.at(-1) as string);
    return lastNames.get(last) !== 1 || (names.length > 1 && shortNames.has(last));
  });
  const wanted = countNames(rivals.flatMap(choices));
  const isFree = (name: string): boolean => wanted.get(normalName(name)) === 1;
  return new Map(rivals.map((item) => [item, choices(item).find(isFree) ?? choices(item)[0]]));
}

/** `id` is the item's path in its source. */
export function itemLastResorts(id: string): string[] {
  const dotted = withoutDots(id).replace(/[/#]/g, ".");
  return [dotted, `${shortDigest(id)}.${dotted}`];
}

export function bundleLastResorts(id: string, [name]: Names): string[] {
  return [`${shortDigest(id)}/${name}`];
}

export function isNamedAlike(a: Named, b: Named): boolean {
  const isSameList = (one: readonly string[] = [], other: readonly string[] = []): boolean =>
    one.length === other.length && one.every((name, index) => name === other[index]);
  return (
    isSameList(a.names, b.names) &&
    isSameList(a.aliases, b.aliases) &&
    a.lastResort === b.lastResort &&
    haveSameRules(a, b)
  );
}

export function haveSameRules(a: Pick<Named, "rules">, b: Pick<Named, "rules">): boolean {
  return (!a.rules?.length && !b.rules?.length) || JSON.stringify(a.rules) === JSON.stringify(b.rules);
}

function shortDigest(text: string): string {
  return digestOf(Buffer.from(text)).slice(-8);
}

function countNames(names: string[]): Map<string, number> {
  return countsOf(names.map(normalName));
}

/** `name`, and then `name` with one more of its folders in front each time. */
function qualifiedNames(
  candidate: Candidate,
  name: string,
  spell: (folder: string) => string,
  separator: string,
): Names {
  const { file, place, own } = candidate;
  const withFolders = (folders: string[]): [string, ...string[]] => {
    const names: [string, ...string[]] = [name];
    for (const folder of folders.reverse()) names.push(spell(folder) + separator + names.at(-1));
    return names;
  };
  // A skill's or pattern's own folder gives its name, and is not in front of it.
  const foldersIn = (path: string): string[] => path.split("/").slice(0, own ? -2 : -1);
  const byPath = withFolders(foldersIn(file.path));
  if (!place.plugin) return byPath;
  const names = withFolders([place.plugin.name, ...foldersIn(pathFrom(place.path, file.path))]);
  const full = byPath.at(-1) as string;
  return names.includes(full) ? names : [...names, full];
}

/** `.claude` gives `claude`. */
function withoutDots(name: string): string {
  return name.startsWith(".") ? name.replace(/^\.+/, "") : name;
}

/** As a part of a URI's host. */
function hostName(name: string): string {
  return withoutDots(name)
    .toLowerCase()
    .replace(/[^\w-]+/g, "-");
}
