import { type Entry, normalName, wholeEntry } from "../../framework/sources/entry.js";
import { type Bundle, kindOf } from "../../framework/sources/library.js";
import type { Registry } from "../../framework/sources/registry.js";
import { ensured } from "../../framework/support/maps.js";

/** What uses are counted for. A skill is one subject, whether it is got as a prompt or read as a file. */
export interface Subject {
  /** As it is listed for a caller who sees everything. */
  readonly name: string;
  /** With its folders in front, so a clash does not change it. */
  readonly fullName: string;
  readonly kind: "prompt" | "skill";
  readonly version: string;
}

type Prompt = Entry<"prompt">;

/** The subjects of a server at one revision. */
export class Subjects {
  readonly revision: number;
  readonly #registry: Registry;
  readonly #codeVersion: string;
  readonly #known = new Map<Entry, Subject>();
  #skillPrompts: Map<Bundle, Prompt> | undefined;

  constructor(registry: Registry, codeVersion: string) {
    this.revision = registry.revision;
    this.#registry = registry;
    this.#codeVersion = codeVersion;
  }

  ofPrompt(given: Prompt): Subject {
    const entry = wholeEntry(given);
    return ensured(this.#known, entry, () => {
      // Only the stable release is in that view.
      const view = this.#registry.everything();
      const stable = view.nameOf("prompt", entry) === undefined ? this.#inStable(entry) : entry;
      const fullName = fullNameOf(stable ?? entry);
      const name =
        (stable && view.nameOf("prompt", stable)) ?? (view.find("prompt", entry.names[0]) ? fullName : entry.names[0]);
      return { name, fullName, kind: kindOf(entry.prompt), version: entry.prompt?.file.digest ?? this.#codeVersion };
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
  named(name: string): Subject | undefined {
    const entry = this.#registry.everything().find("prompt", name);
    return entry && this.ofPrompt(entry);
  }

  /** All that are served in some channel. */
  all(): Subject[] {
    const view = this.#registry.everything();
    const stable = view.list("prompt").map(({ entry }) => entry);
    const others = this.#registry.releases.filter((release) => !view.releases.includes(release));
    const entries = [...stable, ...others.flatMap((release) => release.entries("prompt"))];
    const byFullName = new Map<string, Subject>();
    for (const subject of entries.map((entry) => this.ofPrompt(entry)))
      ensured(byFullName, subject.fullName, () => subject);
    return [...byFullName.values()];
  }

  /** What a channel's prompt is a version of: the one with its full name, or a namesake that the channel has moved. */
  #inStable(entry: Prompt): Prompt | undefined {
    const view = this.#registry.everything();
    const own = this.#registry.releases.filter(({ channel }) => channel === entry.published?.channel);
    const isInChannel = (fullName: string): boolean =>
      own.some((release) =>
        release.claims("prompt", normalName(fullName)).some((claim) => fullNameOf(claim.entry) === fullName),
      );
    return entry.names
      .toReversed()
      .flatMap((name) => view.find("prompt", name) ?? [])
      .find((other) => fullNameOf(other) === fullNameOf(entry) || !isInChannel(fullNameOf(other)));
  }

  #filePrompts(): Prompt[] {
    return this.#registry.releases.flatMap((release) => release.entries("prompt"));
  }
}

function fullNameOf({ names }: Prompt): string {
  return names.at(-1) as string;
}
