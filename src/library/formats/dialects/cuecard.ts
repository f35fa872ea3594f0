// Cuecard's own format: Markdown with a map under `arguments`, and a Liquid body.

import { isObject } from "../../../framework/protocol/guards.js";
import type { Dialect } from "../definition.js";
import { readMarkdown } from "../header/yaml.js";
import { lazy } from "../support.js";

const loadLiquid = lazy(() => import("../liquid/index.js"));

export const cuecard: Dialect = {
  name: "cuecard",
  match: () => undefined,
  claims: ({ header }, byPath) => byPath.split === readMarkdown && isObject(header.get("arguments")),
  split: readMarkdown,
  prose: (body) => body.replace(/\{%[^%]*%\}/g, ""),
  read: async (source) => (await loadLiquid()).compileLiquid(source),
};
