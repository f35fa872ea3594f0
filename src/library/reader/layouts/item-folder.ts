import type { JsonObject } from "../../../framework/protocol/types.js";
import type { ItemKind } from "../kinds.js";

export interface PluginFolder {
  name: string;
  /** Its folder, in the source. */
  path: string;
  /** The hosts whose manifests it has. */
  hosts: string[];
  /** What a marketplace says of it. */
  entry?: JsonObject;
}

/** A folder in which items are looked for, or a single file. */
export interface ItemFolder {
  path: string;
  /** `anything` is a folder that is read whole. */
  holds: "anything" | ItemKind;
  /** Set for a host's own folder, or a plugin's: the host that its files are written for. */
  host?: string;
  /** The one kind of command file that the host reads. */
  extension?: string;
  plugin?: PluginFolder;
  /** What a plugin's manifest calls a single item. */
  name?: string;
  /** The text of an item that stands in the manifest at `path`, and has no file of its own. */
  inline?: string;
}
