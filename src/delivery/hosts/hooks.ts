// Hooks. A library's are never converted, and reach only the host that they were written for. Cuecard's own are written
// for each host.

import type { Host } from "../../framework/hosts/host.js";
import { HOSTS } from "../../framework/hosts/hosts.js";
import { isObject } from "../../framework/protocol/guards.js";
import type { JsonObject } from "../../framework/protocol/types.js";
import type { DeliveredFile, Label } from "./delivery.js";
import { jsonFile, newFile } from "./files.js";
import { filesFor } from "./folders.js";
import { HOOK_INSTRUCTIONS } from "./instructions.js";
import type { ItemOffer } from "./offers.js";
import { pointedSettings } from "./references.js";
import type { Site } from "./site.js";

/** Claude Code sets a hook's output aside if it has more than 10,000 characters. */
const PIECE = /[\s\S]{1,9000}(?:\n|$)|[\s\S]{1,9000}/gu;

/** From a plugin's own folder in Codex, the folder that has each installed one at `NAME/VERSION`. */
export const INSTALLED_PLUGINS = "../..";

export function placeHooks(site: Site, offer: ItemOffer, hosts: readonly Host[]): void {
  const { label, dialect } = offer;
  const own = hosts.filter((host) => filesFor(host).format === dialect);
  const title = HOSTS.find(({ id }) => id === dialect)?.title ?? dialect;
  const others = hosts.filter((host) => !own.includes(host));
  site.leaveOut(label, others, `hooks are not converted, and these are for ${title}`);
  for (const host of own) {
    if (!site.folders(host).hooks) site.leaveOut(label, [host], "Cuecard does not write this host's hooks");
    else addHooks(site, host, label, site.names.command(offer), pointedSettings(site, offer, [host]));
  }
}

/** The one way in for hooks, a library's or Cuecard's. `hooks` has the host's own entries, by event. */
export function addHooks(site: Site, host: Host, label: Label, name: string, hooks: JsonObject): void {
  const path = site.folders(host).hooks as string;
  const located = site.locate(host, path);
  if (path.endsWith(".json")) {
    for (const [event, entries] of Object.entries(hooks)) {
      for (const append of [entries].flat().filter(isObject)) {
        site.addPart({ file: located, label, hosts: [host], format: "json", path: ["hooks", event], append });
      }
    }
    return;
  }
  const place = `${name}.json`;
  const write = async () => ({ files: [jsonFile(place, { version: 1, hooks })], runsCommands: true });
  site.add({ hosts: [host], folder: located, place, label, needs: [], inputs: hooks, write });
}

/** For a plugin whose host has no place for instructions: a start-up hook that reads them out, and its files. */
export function instructionHook(site: Site, host: Host, text: string): { files: DeliveredFile[]; hooks: JsonObject } {
  const { format, plugin } = filesFor(host);
  const read = (path: string): string => `cat "${site.spell(host, path, "settings")}"`;
  if (format === "copilot") {
    const file = jsonFile(HOOK_INSTRUCTIONS.replace(/md$/, "json"), { additionalContext: text });
    const command = read(file.path);
    return { files: [file], hooks: { sessionStart: [{ type: "command", bash: command, powershell: command }] } };
  }
  // Output that begins with a bracket would be taken for JSON.
  const whole = `Follow these instructions.\n\n${text}`;
  if (plugin?.distrustsChanges) return { files: [newFile(HOOK_INSTRUCTIONS, `${whole}\n\n`)], hooks: {} };
  const files = (whole.match(PIECE) ?? []).map((piece, index) =>
    index === 0
      ? newFile(HOOK_INSTRUCTIONS, piece)
      : newFile(HOOK_INSTRUCTIONS.replace(/\.md$/, `-${index + 1}.md`), `Instructions, part ${index + 1}:\n\n${piece}`),
  );
  const hooks = files.map(({ path }) => ({ type: "command", command: read(path) }));
  return { files, hooks: { SessionStart: [{ hooks }] } };
}

/** For a host that distrusts changes: one hook that reads out the instructions of all the marketplace's installed plugins. */
export function addSharedInstructionHook(site: Site, host: Host, label: Label): void {
  const folder = site.spell(host, INSTALLED_PLUGINS, "settings");
  const hook = {
    type: "command",
    command: `cat "${folder}"/*/*/${HOOK_INSTRUCTIONS} 2>/dev/null; exit 0`,
    commandWindows: `cat "${folder}/*/*/${HOOK_INSTRUCTIONS}"`,
    additionalContextLimit: 0,
  };
  addHooks(site, host, label, label.name, { SessionStart: [{ hooks: [hook] }] });
}
