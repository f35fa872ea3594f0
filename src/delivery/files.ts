// The entry `cuecard/files`: the library's own, where a server that loads files is their marketplace too.

import { loadPrompts as load } from "../library/index.js";
import { enableMarketplace } from "./marketplace/enable.js";

export * from "../library/index.js";

export const loadPrompts: typeof load = async (server, ...rest) => {
  enableMarketplace(server.internals);
  return load(server, ...rest);
};
