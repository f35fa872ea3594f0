// Turns offers into what a server is given. What has not changed stays the same object, since that is how the server
// tells whom to notify.

import { sep } from "node:path";
import type { SourceLocation } from "../../../framework/definitions/item.js";
import { buildPrompt, type PromptItem } from "../../../framework/definitions/prompt.js";
import type { Input } from "../../../framework/schema/input.js";
import type { Bundle, FilePrompt, PromptFile } from "../../../framework/sources/library.js";
import { jointDigest } from "../../formats/digest.js";
import { errorIn } from "../../formats/report.js";
import { joinPath } from "../../trees/paths.js";
import { areSameFiles } from "./bundle.js";
import type { Version } from "./entries.js";
import {
  bundleLastResorts,
  bundleNames,
  depthOf,
  isNamedAlike,
  makeDistinct,
  type Names,
  promptLastResorts,
} from "./names.js";
import type { Offer } from "./offers.js";
import type { Scan } from "./scan.js";

class File implements PromptFile {
  readonly dialect: string;
  readonly bytes: Buffer;
  #digest: string | undefined;
  readonly #version: Version;

  constructor(
    readonly path: string,
    version: Version,
  ) {
    this.dialect = version.draft.dialect;
    this.bytes = version.bytes;
    this.#version = version;
  }

  get digest(): string {
    this.#digest ??= jointDigest(this.bytes, this.#version.used);
    return this.#digest;
  }

  get usesOtherFiles(): boolean {
    return this.#version.used.length > 0;
  }

  get formula(): string | undefined {
    return this.#version.draft.formula;
  }

  static isOf(file: PromptFile, path: string, version: Version): boolean {
    return #version in file && file.#version === version && file.path === path;
  }
}

/** By each file's path in the source. */
export function buildPrompts(
  { source, scope }: Scan,
  offers: Offer[],
  earlier: readonly ReadonlyMap<string, FilePrompt>[],
): Map<string, FilePrompt> {
  makeDistinct(offers, ({ candidate }) => promptLastResorts(candidate));
  const bundled = new Map<Offer, { offer: Offer; names: Names }>();
  for (const offer of offers) {
    if (offer.files) bundled.set(offer, { offer, names: bundleNames(offer.candidate, offer.version.draft) });
  }
  makeDistinct([...bundled.values()], ({ offer, names }) => bundleLastResorts(offer.candidate, names));

  const prompts = new Map<string, FilePrompt>();
  const inputs = new Map<string, Input>();
  for (const offer of offers) {
    const { candidate, version, names, aliases, rules } = offer;
    const { path } = candidate.file;
    const shown = joinPath(source.path, path);
    const built = earlier.map((reading) => reading.get(path));
    const before = built.find((prompt) => prompt && File.isOf(prompt.file, shown, version));
    const isSameFile = before !== undefined;
    const location = (): SourceLocation => ({ file: `${source.location}/${path}`.replaceAll("/", sep) });
    const ownNames = bundled.get(offer)?.names;
    const bundle = ownNames && bundleOf(offer, ownNames, location(), (before ?? built[0])?.bundle);
    if (isSameFile && bundle === before.bundle && isNamedAlike(before, offer)) {
      prompts.set(path, before);
      continue;
    }
    try {
      const item = isSameFile ? before.item : itemOf(offer, location(), inputs);
      const file = isSameFile ? before.file : new File(shown, version);
      prompts.set(path, { names, depth: depthOf(candidate), aliases, rules, item, file, bundle });
    } catch (error) {
      scope.problems.push(errorIn(path, error));
    }
  }
  return prompts;
}

/** Most files of a dialect take the same arguments, so they share what decodes and checks those. */
function itemOf({ names, version }: Offer, source: SourceLocation, inputs: Map<string, Input>): PromptItem {
  const { definition, render } = version.draft;
  const args = JSON.stringify(definition.args);
  const item = buildPrompt({ name: names[0], source, ...definition }, render, inputs.get(args));
  inputs.set(args, item.input);
  return item;
}

function bundleOf(offer: Offer, names: Names, location: SourceLocation, before: Bundle | undefined): Bundle {
  const { draft } = offer.version;
  const bundle: Bundle = {
    names,
    depth: depthOf(offer.candidate),
    rules: [...offer.rules, draft.access],
    frontmatter: draft.skillFile?.frontmatter,
    files: offer.files ?? [],
    location,
  };
  return before && isNamedAlike(before, bundle) && areSameFiles(before.files, bundle.files) ? before : bundle;
}
