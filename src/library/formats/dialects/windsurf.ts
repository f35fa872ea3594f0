// Windsurf's workflows. It has no placeholders or directives, though its model takes `$ARGUMENTS` for what was typed.

import type { Dialect } from "../definition.js";
import { readMarkdown } from "../header/yaml.js";
import { allMatches } from "../text.js";
import { pathsLike } from "./paths.js";
import { ALL_ARGUMENTS, cutIntoParts, inputArgument, inputEdits, outputFromParts } from "./template.js";

export const windsurf: Dialect = {
  name: "windsurf",
  isForPeopleOnly: true,
  match: pathsLike(/(?:^|\/)\.?windsurf\/(?:global_)?workflows\/(?:.*\/)?([^/]+)\.md$/),
  split: readMarkdown,
  read(source) {
    const { body } = source;
    return outputFromParts(
      [inputArgument(source)],
      cutIntoParts(body, inputEdits(body, allMatches(body, ALL_ARGUMENTS))),
    );
  },
};
