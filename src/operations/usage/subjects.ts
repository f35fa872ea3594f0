import { type Entry, normalName, wholeEntry } from "../../framework/sources/entry.js";
import { type Bundle, kindOf } from "../../framework/sources/library.js";
import type { Registry } from "../../framework/sources/registry.js";
import type { View } from "../../framework/sources/view.js";
import { ensured } from "../../framework/support/maps.js";
import { isSubagentForPeople } from "../../library/formats/subagent.js";
import type { UsageKind } from "./types.js";

/** What uses are counted for. A skill is one subject, whether it is got as a prompt or read as a file. */
export interface Subject {
  /** As it is listed for a caller who sees everything. */
  readonly name: string;
  /** With its folders in front, so a clash does not change it. */
  readonly fullName: string;
  readonly kind: UsageKind;
  readonly version: string;
  /** Absent for what is never delivered as a file. */
  readonly file?: { readonly source: string; readonly startedAs: UsageKind };
}

type PromptEntry = Entry<"prompt">;

/** The subjects of a server at one revision. */
export class Subjects {
  readonly revision: number;
  readonly #registry: Registry;
  readonly #codeVersion: string;
  readonly #known = new Map<Entry, Subject>();
  #skillPrompts: Map<Bundle, PromptEntry> | undefined;

  constructor(registry: Registry, codeVersion: string) {
    this.revision = registry.revision;
    this.#registry = registry;
    this.#codeVersion = codeVersion;
  }

  ofPrompt(given: PromptEntry): Subject {
    const entry = wholeEntry(given);
    return ensured(this.#known, entry, () => {
      // Only the stable release is in that view.
      const view = this.#registry.everything();
      const stable = view.nameOf("prompt", entry) === undefined ? this.#inStable(entry) : entry;
      const fullName = longestName(stable ?? entry);
      const [shortest] = entry.names;
      const name = (stable && view.nameOf("prompt", stable)) ?? (view.find("prompt", shortest) ? fullName : shortest);
      const kind = kindOf(entry.prompt);
      const source = entry.prompt && entry.published?.source.name;
      // What only people may start is a command, in a host that cannot hide a skill from the model.
      const file: Subject["file"] =
        source === undefined ? undefined : { source, startedAs: entry.item.isForModels ? kind : "prompt" };
      return { name, fullName, kind, version: entry.prompt?.file.digest ?? this.#codeVersion, file };
    });
  }

  ofSubagent(given: Entry<"subagent">): Subject {
    const entry = wholeEntry(given);
    return ensured(this.#known, entry, () => {
      const view = this.#registry.everything();
      const fullName = longestName(entry);
      const stable = view.find("subagent", fullName);
      const name = (stable && view.nameOf("subagent", stable)) ?? fullName;
      const startedAs: UsageKind = isSubagentForPeople(entry.item.settings) ? "prompt" : "subagent";
      const file = { source: entry.published?.source.name ?? "", startedAs };
      // A prompt may have the same name.
      return { name, fullName: `subagent:${fullName}`, kind: "subagent", version: entry.item.file.digest, file };
    });
  }

  /** Nothing, for a bundle that is no skill. */
  ofBundle(bundle: Entry<"bundle">): Subject | undefined {
    this.#skillPrompts ??= new Map(
      this.#filePrompts().flatMap((entry) =>
        kindOf(entry.prompt) === "skill" ? [[entry.prompt?.bundle as Bundle, entry]] : [],
      ),
    );
    const prompt = this.#skillPrompts.get(wholeEntry(bundle).item);
    return prompt && this.ofPrompt(prompt);
  }

  /** What the name gives now, in the stable release. An alias counts. */
  named({ name, kind }: Pick<Subject, "name" | "kind">): Subject | undefined {
    return this.seenIn(this.#registry.everything(), { name, kind: kind === "skill" ? "prompt" : kind });
  }

  /** Here a skill has the name that it has as a resource. */
  seenIn(view: View, { name, kind }: Pick<Subject, "name" | "kind">): Subject | undefined {
    if (kind === "subagent") {
      const subagent = view.find(kind, name);
      return subagent && this.ofSubagent(subagent);
    }
    const bundle = kind === "skill" ? view.find("bundle", name) : undefined;
    if (bundle) return this.ofBundle(bundle);
    const prompt = view.find("prompt", name);
    return prompt && this.ofPrompt(prompt);
  }

  /** All that are served in some channel. */
  all(): Subject[] {
    const view = this.#registry.everything();
    const stable = view.list("prompt").map(({ entry }) => entry);
    const others = this.#registry.releases.filter((release) => !view.releases.includes(release));
    const entries = [...stable, ...others.flatMap((release) => release.entries("prompt"))];
    const byFullName = new Map<string, Subject>();
    const subagents = [...view.releases, ...others].flatMap((release) => release.entries("subagent"));
    const subjects = [...entries.map((each) => this.ofPrompt(each)), ...subagents.map((each) => this.ofSubagent(each))];
    for (const subject of subjects) ensured(byFullName, subject.fullName, () => subject);
    return [...byFullName.values()];
  }

  /** What a channel's prompt is a version of: the one with its full name, or a namesake that the channel has moved. */
  #inStable(entry: PromptEntry): PromptEntry | undefined {
    const view = this.#registry.everything();
    const own = this.#registry.releases.filter(({ channel }) => channel === entry.published?.channel);
    const isInChannel = (fullName: string): boolean =>
      own.some((release) =>
        release.claims("prompt", normalName(fullName)).some((claim) => longestName(claim.entry) === fullName),
      );
    return entry.names
      .toReversed()
      .flatMap((name) => view.find("prompt", name) ?? [])
      .find((other) => longestName(other) === longestName(entry) || !isInChannel(longestName(other)));
  }

  #filePrompts(): PromptEntry[] {
    return this.#registry.releases.flatMap((release) => release.entries("prompt"));
  }
}

function longestName({ names }: Entry): string {
  return names.at(-1) as string;
}
