// Puts a channel's release under the rules of the stable one. A channel's branch may have had no review, and may be
// older than a rule, so it can tighten access but never widen it.

import { type AccessRules, ruleOf } from "../../framework/access/rule.js";
import type { Bundle, BundledFile, FilePrompt, Library, Source } from "../../framework/sources/library.js";
import { ensured } from "../../framework/support/maps.js";
import type { Snapshot } from "../reader/snapshot.js";
import type { Mirror } from "../trees/git/mirror.js";
import { pathFrom } from "../trees/paths.js";
import { type Guard, type Index, note, type PlacedPrompt, promptsOf, rulesKey, StableGuards } from "./guards.js";
import { Withheld } from "./withheld.js";

export interface Restricted {
  library: Library;
  /** A sentence for each file that has got a rule, or is left out. */
  notes: string[];
}

/** Gives a channel's release with the stable one's rules. Make one for each stable release. */
export function rulesOf(stable: Snapshot, mirror: Mirror): (channel: Snapshot) => Promise<Restricted> {
  const hasRules = stable.library.sources.some(
    ({ rules, prompts }) => rules?.length || prompts.some((prompt) => prompt.item.rule || prompt.rules?.length),
  );
  let guards: StableGuards | undefined;
  return async (channel) => {
    if (channel === stable) return { library: channel.library, notes: [] };
    if (hasRules) guards ??= new StableGuards(stable);
    const prompts = promptsOf(channel);
    const renamed = guards && (await possibleRenames(guards, prompts, () => deletionsOf(mirror, stable, channel)));
    const withheld = new Withheld(stable, channel);
    const replacements: Replacements = new Map();
    const notes: string[] = [];
    for (const placed of prompts) {
      const { prompt, source, subject } = placed;
      if (withheld.hasPrompt(placed) || placed.used.some((used) => withheld.hasFile(placed, used))) {
        ensured(replacements, source, () => new Map()).set(prompt, undefined);
        notes.push(`${subject} is left out, since stable does not serve it, or a file that it uses`);
        continue;
      }
      const marks = [...(guards?.over(placed) ?? []), ...(renamed?.get(placed) ?? []).map((one) => [one])];
      const added = lackingRules(placed, marks);
      const leftOut = placed.bundled.filter((file) => withheld.hasFile(placed, file));
      if (!added && leftOut.length === 0) continue;
      ensured(replacements, source, () => new Map()).set(prompt, restricted(prompt, added?.rules ?? [], leftOut));
      if (added) notes.push(`${subject} is under the rule of ${added.from.subject}`);
      for (const { path } of leftOut) notes.push(`${path} is left out of ${subject}, since stable does not serve it`);
    }
    return { library: replaced(channel.library, replacements), notes };
  };
}

interface Added {
  rules: AccessRules[];
  from: Guard;
}

function lackingRules(placed: PlacedPrompt, marks: Guard[][]): Added | undefined {
  let added: Added | undefined;
  const isLacking = (rule: AccessRules): boolean =>
    ![...placed.rules, ...(added?.rules ?? [])].some(
      (held) => held === rule || ruleOf(held)?.key === ruleOf(rule)?.key,
    );
  for (const guards of marks) {
    const [from] = guards;
    if (!from || guards.some(({ rules }) => !rules.some(isLacking))) continue;
    added = { from: added?.from ?? from, rules: [...(added?.rules ?? []), ...from.rules.filter(isLacking)] };
  }
  return added;
}

/**
 * For each prompt that only the channel has, the restricted prompts that only stable has and that it may be. Without a
 * name or a text to go by, one that went may be any that came on the same branch.
 */
async function possibleRenames(
  guards: StableGuards,
  prompts: PlacedPrompt[],
  readDeletions: () => Promise<Deletions | undefined>,
): Promise<Map<PlacedPrompt, Guard[]>> {
  const extra = prompts.filter(({ prompt, place }) => !guards.byPrompt.has(prompt) && !guards.byPlace.has(place));
  if (extra.length === 0) return new Map();
  const places = new Set(prompts.map(({ place }) => place));
  const missing = guards.prompts.filter((placed) => placed.rules.length > 0 && !places.has(placed.place));
  const [names, texts] = [new Set(extra.map(({ shortName }) => shortName)), new Set(extra.map(({ text }) => text))];
  const lost = missing.filter(({ shortName, text }) => !names.has(shortName) && !texts.has(text));
  const deletions = lost.length > 0 ? await readDeletions() : undefined;

  /** Whether the branch that lacks a prompt has deleted it, or the other has added it. */
  const changedIn = ({ open, entry }: PlacedPrompt, lacking: Branch, other: Branch): string => {
    if (open.commit) return "git source";
    if (!deletions) return "either";
    return deletions[lacking].has(pathFrom(open.tree.root, entry.candidate.file.real)) ? lacking : other;
  };
  const byName = indexBy(missing, ({ shortName }) => shortName);
  const byChange = indexBy(lost, (placed) => changedIn(placed, "channel", "stable"));
  return new Map(
    extra.map((placed) => {
      const unexplained = guards.hasText(placed.text)
        ? undefined
        : byChange.get(changedIn(placed, "stable", "channel"));
      return [placed, [...(byName.get(placed.shortName) ?? []), ...(unexplained ?? [])]];
    }),
  );
}

function indexBy(prompts: PlacedPrompt[], markOf: (placed: PlacedPrompt) => string): Index {
  const index: Index = new Map();
  for (const placed of prompts) note(index, markOf(placed), placed);
  return index;
}

/** The files that each branch has deleted since they parted. */
type Deletions = Record<Branch, Set<string>>;
type Branch = "stable" | "channel";

/** Nothing, if they have no commit in common, or if a file that both have deleted may have been renamed by both. */
async function deletionsOf(mirror: Mirror, ...releases: [Snapshot, Snapshot]): Promise<Deletions | undefined> {
  const commits = releases.map(({ library }) => library.commit as string);
  const fork = await mirror.git("merge-base", ...commits).catch(() => undefined);
  if (!fork) return undefined;
  const deletedBy = async (commit: string): Promise<Set<string>> => {
    const paths = await mirror.git("diff-tree", "-r", "-z", "--name-only", "--diff-filter=D", fork.trim(), commit);
    return new Set(paths.split("\0").slice(0, -1));
  };
  const [stable, channel] = (await Promise.all(commits.map(deletedBy))) as [Set<string>, Set<string>];
  return [...stable].some((path) => channel.has(path)) ? undefined : { stable, channel };
}

/** What takes each prompt's place, if anything does. */
type Replacements = Map<Source, Map<FilePrompt, FilePrompt | undefined>>;

function replaced(library: Library, replacements: Replacements): Library {
  const replace = (source: Source): Source => {
    const own = replacements.get(source);
    if (!own) return source;
    const prompts = source.prompts.flatMap((prompt) => (own.has(prompt) ? (own.get(prompt) ?? []) : prompt));
    return { ...source, prompts, bundles: prompts.flatMap(({ bundle }) => bundle ?? []) };
  };
  return replacements.size === 0 ? library : { ...library, sources: library.sources.map(replace) };
}

function restricted(prompt: FilePrompt, rules: AccessRules[], leftOut: BundledFile[]): FilePrompt {
  const bundle = prompt.bundle && restrictedBundle(prompt.bundle, rules, leftOut);
  return { ...prompt, rules: [...(prompt.rules ?? []), ...rules], bundle };
}

const restrictedBundles = new WeakMap<Bundle, { key: string; bundle: Bundle }>();

/** The same object each time, since a new one would tell clients of a change. */
function restrictedBundle(bundle: Bundle, rules: AccessRules[], leftOut: BundledFile[]): Bundle | undefined {
  const files = bundle.files.filter((file) => !leftOut.includes(file));
  if (files.length === 0) return undefined;
  const key = JSON.stringify([rulesKey(rules), leftOut.map(({ path }) => path)]);
  const known = restrictedBundles.get(bundle);
  if (known?.key === key) return known.bundle;
  const narrower = { ...bundle, files, rules: [...(bundle.rules ?? []), ...rules] };
  restrictedBundles.set(bundle, { key, bundle: narrower });
  return narrower;
}
