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
  const { format } = filesFor(host);
  const read = (path: string): string => `cat "${site.spell(host, path, "settings")}"`;
  if (format === "copilot") {
    const file = jsonFile(HOOK_INSTRUCTIONS.replace(/md$/, "json"), { additionalContext: text });
    const command = read(file.path);
    return { files: [file], hooks: { sessionStart: [{ type: "command", bash: command, powershell: command }] } };
  }
  // Output that begins with a bracket would be taken for JSON.
  const whole = `Follow these instructions.\n\n${text}`;
  // Codex asks the person about each new or changed hook, so its hook never changes.
  const pieces = format === "codex" ? [whole] : (whole.match(PIECE) ?? []);
  const files = pieces.map((piece, index) =>
    index === 0
      ? newFile(HOOK_INSTRUCTIONS, piece)
      : newFile(HOOK_INSTRUCTIONS.replace(/\.md$/, `-${index + 1}.md`), `Instructions, part ${index + 1}:\n\n${piece}`),
  );
  const unlimited = format === "codex" && { additionalContextLimit: 0 };
  const hooks = files.map(({ path }) => ({ type: "command", command: read(path), ...unlimited }));
  return { files, hooks: { SessionStart: [{ hooks }] } };
}
