// Hooks and MCP servers run by themselves on people's machines. Unless a source allows them, they are taken out of
// every file in which a host would find them.

import type { JsonObject } from "../../framework/protocol/types.js";
import type { SharedSource } from "../../framework/share/share.js";
import { markdownFile } from "../../library/formats/dialects/writing.js";
import { Header } from "../../library/formats/header/header.js";
import { readMarkdown } from "../../library/formats/header/yaml.js";
import { GUARDED, PLUGIN_MANIFEST } from "../../library/formats/runnable.js";
import { decode } from "../../library/formats/text.js";
import { pathFrom } from "../../library/trees/paths.js";
import type { DeliveredFile } from "./delivery.js";
import { jsonFile, newFile } from "./files.js";
import { notAllowed, type OfferedPlugin } from "./offers.js";
import type { Filtered, Lack } from "./site.js";

type Allow = SharedSource["allow"];
type AllowedKind = Allow[number];

/** A backslash may spell a key in another way. */
const MAY_HOLD_KEY = /hooks|monitors|statusline|servers|\\/i;

/** A header's or a manifest's own keys. */
export function allowedSettings(settings: JsonObject, allow: Allow): { settings: JsonObject; lacks: Lack[] } {
  const kinds = new Set(Object.keys(settings).flatMap((key) => unallowedKey(key, allow) ?? []));
  const kept = Object.entries(settings).filter(([key]) => !unallowedKey(key, allow));
  return {
    settings: kinds.size > 0 ? Object.fromEntries(kept) : settings,
    lacks: [...kinds].map(describeLack),
  };
}

/** A skill's files, or a command's. With a manifest among them, Claude Code would load their folder as a plugin. */
export async function allowedItemFiles(files: DeliveredFile[], allow: Allow): Promise<Filtered> {
  const [kind] = unallowedKinds(allow);
  if (!kind) return { files, lacks: [] };
  const [main, ...rest] = files as [DeliveredFile, ...DeliveredFile[]];
  const { files: own, lacks } = await allowedHeader(main, allow);
  const others = rest.filter(({ path }) => !/^[^/]+\/\.claude-plugin\//i.test(path));
  if (others.length < rest.length) lacks.push({ lacks: "its plugin manifest", reason: notAllowed(kind) });
  return { files: [...own, ...others], lacks };
}

/** A file in `plugin.unallowed` has been reported as an item that does not arrive, so it is not named again. */
export async function allowedPluginFiles(files: DeliveredFile[], plugin: OfferedPlugin): Promise<Filtered> {
  const { allow } = plugin.source;
  const kinds = unallowedKinds(allow);
  if (kinds.length === 0) return { files, lacks: [] };
  const named = new Set(plugin.unallowed.map((id) => pathFrom(plugin.path, id)));
  const result: Filtered = { files: [], lacks: [] };
  for (const file of files) {
    const { path } = file;
    const kind = kinds.find((each) => GUARDED[each].file.test(path));
    let allowed: Filtered = { files: [file], lacks: [] };
    if (PLUGIN_MANIFEST.test(path)) allowed = allowedManifest(file, allow);
    else if (kind || named.has(path)) allowed = { files: [], lacks: kind ? [describeLack(kind)] : [] };
    else if (/\.md$/i.test(path)) allowed = await allowedHeader(file, allow);
    result.files.push(...allowed.files);
    if (named.has(path)) continue;
    result.lacks.push(...allowed.lacks.map(({ lacks, reason }) => ({ lacks: `${lacks} in '${path}'`, reason })));
  }
  return result;
}

function allowedManifest(file: DeliveredFile, allow: Allow): Filtered {
  const kinds = new Set<AllowedKind>();
  try {
    const kept: unknown = JSON.parse(decode(file.bytes), (key, value: unknown) => {
      const kind = unallowedKey(key, allow);
      if (!kind) return value;
      const isEmpty = JSON.stringify(value).length <= "{}".length;
      if (!isEmpty) kinds.add(kind);
      return kinds.has(kind) ? undefined : value;
    });
    return {
      files: [kinds.size > 0 ? jsonFile(file.path, kept) : file],
      lacks: [...kinds].map(describeLack),
    };
  } catch {
    return unreadable(file);
  }
}

async function allowedHeader(file: DeliveredFile, allow: Allow): Promise<Filtered> {
  const whole = { files: [file], lacks: [] };
  const text = Buffer.from(file.bytes.buffer, file.bytes.byteOffset, file.bytes.length).toString();
  const headerEnd = text.indexOf("\n---", text.indexOf("---"));
  if (!/^\s*---/.test(text) || !MAY_HOLD_KEY.test(headerEnd === -1 ? text : text.slice(0, headerEnd))) return whole;
  try {
    const { header, body } = await readMarkdown(decode(file.bytes));
    // What Cuecard takes for a line across the page, a host may take for a header.
    if (header === Header.none) {
      const mayBeHeader = /(?:hooks|servers)\W*:|\\/i.test(text.slice(0, headerEnd));
      return mayBeHeader ? unreadable(file) : whole;
    }
    const { settings, lacks } = allowedSettings(Object.fromEntries(header.entries), allow);
    return lacks.length > 0 ? { files: [newFile(file.path, await markdownFile(settings, body))], lacks } : whole;
  } catch {
    return unreadable(file);
  }
}

/** A host may be able to read it, and find a hook. */
function unreadable(file: DeliveredFile): Filtered {
  const mayRun = MAY_HOLD_KEY.test(Buffer.from(file.bytes).toString());
  if (!mayRun) return { files: [file], lacks: [] };
  return { files: [], lacks: [{ lacks: "the text", reason: "it cannot be read, and may hold hooks or MCP servers" }] };
}

function unallowedKinds(allow: Allow): AllowedKind[] {
  return (["hooks", "mcp"] as const).filter((kind) => !allow.includes(kind));
}

function unallowedKey(key: string, allow: Allow): AllowedKind | undefined {
  return unallowedKinds(allow).find((kind) => GUARDED[kind].key.test(key.trim()));
}

function describeLack(kind: AllowedKind): Lack {
  return { lacks: `the ${GUARDED[kind].noun}`, reason: notAllowed(kind) };
}
