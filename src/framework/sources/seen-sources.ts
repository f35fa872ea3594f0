import { groupBy } from "../support/maps.js";
import { COMPONENT_KINDS, type ComponentKind, type Entry, type Kind } from "./entry.js";
import type { Plugin, Source } from "./library.js";
import { type Passes, withoutFailed } from "./narrow.js";
import type { Release } from "./release.js";

/** An entry that a caller sees. It has no name if another source has taken its own. */
export interface Seen<K extends Kind = Kind> {
  readonly entry: Entry<K>;
  readonly name: string | undefined;
}

/** What a caller sees of one source. */
export interface SeenSource {
  readonly source: Omit<Source, "prompts" | "bundles" | "components" | "plugins" | "items">;
  readonly prompts: readonly Seen<"prompt">[];
  readonly bundles: readonly Seen<"bundle">[];
  readonly components: readonly Seen<ComponentKind>[];
  readonly plugins: readonly Plugin[];
}

/** Sorts what a caller sees of a release by source. A source or a plugin of which they see nothing is left out. */
export function groupBySource(
  release: Release,
  seen: <K extends Kind>(kind: K) => Seen<K>[],
  passes: Passes,
): SeenSource[] {
  const publication = ({ entry }: Seen): Entry["published"] => entry.published;
  const prompts = groupBy(seen("prompt"), publication);
  const bundles = groupBy(seen("bundle"), publication);
  const components = groupBy(COMPONENT_KINDS.flatMap(seen), publication);

  const sources = [...release.sources].map(([published, plugins]): SeenSource => {
    const { prompts: _p, bundles: _b, components: _c, plugins: _l, items: _i, ...source } = published.source;
    return {
      source,
      prompts: prompts.get(published) ?? [],
      bundles: bundles.get(published) ?? [],
      components: components.get(published) ?? [],
      plugins: plugins
        .filter(({ rule }) => passes(rule))
        .map(({ item, fileRules }) => withoutFailed(item, fileRules, passes))
        .filter(({ files }) => files.length > 0),
    };
  });
  return sources.filter((each) =>
    [each.prompts, each.bundles, each.components, each.plugins].some(({ length }) => length > 0),
  );
}
