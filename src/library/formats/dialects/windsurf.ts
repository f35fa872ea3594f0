// Windsurf's workflows. It has no placeholders or directives, though its model takes `$ARGUMENTS` for what was typed.

import type { Dialect } from "../definition.js";
import { readMarkdown } from "../header/yaml.js";
import { matchesOf } from "../text.js";
import { pathsLike } from "./paths.js";
import { ALL_ARGUMENTS, compile, inputArgument, inputEdits, partsOf } from "./template.js";

export const windsurf: Dialect = {
  name: "windsurf",
  isForPeopleOnly: true,
  match: pathsLike(/(?:^|\/)\.?windsurf\/(?:global_)?workflows\/(?:.*\/)?([^/]+)\.md$/),
  split: readMarkdown,
  read(source) {
    const { body } = source;
    return compile([inputArgument(source)], partsOf(body, inputEdits(body, matchesOf(body, ALL_ARGUMENTS))));
  },
};
