// Instructions: text that always applies, or does for some paths.

import type { Host, HostFiles } from "../../framework/hosts/host.js";
import type { JsonObject } from "../../framework/protocol/types.js";
import type { Contents } from "../../framework/share/share.js";
import { GAP, markdownFile } from "../../library/formats/dialects/writing.js";
import { codeFinder } from "../../library/formats/markdown.js";
import { abridge } from "../../library/formats/text.js";
import { inert, ownFile, readBody } from "./components.js";
import { hashInputs, newFile, withBytes } from "./files.js";
import { filesFor } from "./folders.js";
import type { ItemOffer } from "./offers.js";
import { placePrompt, type StandIn } from "./prompts.js";
import { pointerFor } from "./references.js";
import type { Site } from "./site.js";

/** When it applies: always, to files that match these patterns, or once the model finds that it fits. */
type Reach = "always" | string[] | "on request";

/** In a plugin whose host has no file for instructions, this one is read out by a start-up hook. */
export const HOOK_INSTRUCTIONS = "cuecard/instructions.md";

const EVERY_FILE = /^(?:\*\*?|\*\*\/\*)$/;

const FORMATS: Partial<Record<HostFiles["format"], { extension: string; header(paths?: string[]): string }>> = {
  claude: { extension: ".md", header: (paths) => (paths ? `paths: ${JSON.stringify(paths)}` : "") },
  copilot: { extension: ".instructions.md", header: (paths) => `applyTo: ${JSON.stringify(paths?.join(",") ?? "**")}` },
  // Cursor reads its patterns as they stand, and would take quotes for a part of them.
  cursor: {
    extension: ".mdc",
    header: (paths) => (paths ? `globs: ${paths.join(",")}\nalwaysApply: false` : "alwaysApply: true"),
  },
};

export function placeInstruction(site: Site, offer: ItemOffer, hosts: readonly Host[], served: readonly Host[]): void {
  const reach = readReach(offer.settings ?? {});
  const isOwn = (host: Host): boolean => filesFor(host).format === offer.dialect;
  const takers = hosts.filter((host) => reach !== "on request" || isOwn(host));
  const fileFor = (instructionFile: string | undefined): string | undefined =>
    instructionFile ?? (site.target.way === "plugin" ? HOOK_INSTRUCTIONS : undefined);
  const groups = site.byPlace(
    takers,
    (folders) => folders.instructions ?? (reach === "always" ? fileFor(folders.instructionFile) : undefined),
  );
  groups.delete(undefined);
  for (const [place, readers] of groups) {
    const isFolder = place === site.folders(readers[0] as Host).instructions;
    if (isFolder) placeFile(site, offer, readers, place as string, reach);
    else placePart(site, offer, readers, place as string);
  }

  const placed = [...groups.values()].flat();
  const others = hosts.filter((host) => !placed.includes(host));
  if (others.length > 0) placePrompt(site, offer, others, [...served, ...placed], asSkill(offer, reach));
}

function placeFile(site: Site, offer: ItemOffer, hosts: Host[], path: string, reach: Reach): void {
  const [host] = hosts as [Host];
  const { format } = filesFor(host);
  const { extension, header } = FORMATS[format] as NonNullable<(typeof FORMATS)["claude"]>;
  const place = site.names.instruction(offer) + extension;
  const { edit, inputs } = pointerFor(site, offer, hosts);
  site.add({
    hosts,
    folder: site.locate(host, path),
    place,
    label: offer.label,
    needs: [ownFile(offer)],
    inputs: [inputs, offer.dialect],
    async write(contents) {
      const body = await readBody(offer, contents);
      const text = edit(withoutImports(body, offer, host));
      const isSame =
        format === offer.dialect && text === body && (reach === "on request" || isSpeltAsIn(format, offer, reach));
      if (isSame) return { files: [newFile(place, withBytes(ownFile(offer), contents).bytes)] };
      const fields = header(Array.isArray(reach) ? reach : undefined);
      return { files: [newFile(place, `${fields && `---\n${fields}\n---\n\n`}${text}\n`)] };
    },
  });
}

/** A file in a plain `rules` folder counts as Claude Code's, but may have another host's key for its paths. */
function isSpeltAsIn(format: HostFiles["format"], { settings = {} }: ItemOffer, reach: Reach): boolean {
  if (format === "cursor") return settings.alwaysApply === true || (reach !== "always" && "globs" in settings);
  return reach === "always" || (format === "claude" ? "paths" : "applyTo") in settings;
}

function placePart(site: Site, offer: ItemOffer, hosts: Host[], path: string): void {
  const [host] = hosts as [Host];
  const file = site.locate(host, path);
  const { edit, inputs } = pointerFor(site, offer, hosts);
  const needs = [ownFile(offer)];
  site.parts.push({
    fingerprint: hashInputs([path, offer.label, needs, inputs, hosts.map(({ id }) => id)]),
    needs,
    async make(contents) {
      const text = edit(withoutImports(await readBody(offer, contents), offer, host));
      return { file, label: offer.label, hosts, format: "markdown", text };
    },
  });
}

/** Claude Code and Gemini CLI put the file in the place of `@path`, outside code. Only their own texts mean that. */
function withoutImports(text: string, { dialect }: ItemOffer, host: Host): string {
  const { format } = filesFor(host);
  if (format === dialect || (format !== "claude" && format !== "gemini")) return text;
  const isCode = codeFinder(text);
  return text.replace(/(?<=^|\s)@(?=[\w./~])/g, (sign, offset: number) => (isCode(offset) ? sign : sign + GAP));
}

/** The model loads it when its description fits, so that text for other files costs a session nothing. */
function asSkill(offer: ItemOffer, reach: Reach): StandIn {
  const paths = Array.isArray(reach) ? reach : undefined;
  const occasion = paths ? `Read this before working on files that match ${paths.join(", ")}.` : "";
  const opening = reach === "always" ? "Read this at the start of every session." : occasion;
  return {
    async write(name: string, contents: Contents) {
      const description = abridge(`${opening} ${offer.description || name}`.trim(), 1024);
      return markdownFile({ name, description, paths }, inert(await readBody(offer, contents)));
    },
  };
}

/** From any host's keys: Claude Code's `paths`, Copilot's `applyTo`, Cursor's `globs`, Windsurf's `trigger`. */
function readReach({ paths, applyTo, globs, alwaysApply, trigger }: JsonObject): Reach {
  if (alwaysApply === true || trigger === "always_on") return "always";
  const patterns = [paths ?? applyTo ?? globs ?? []].flat().flatMap((each) => splitPatterns(String(each)));
  if (patterns.length > 0) return patterns.some((pattern) => EVERY_FILE.test(pattern)) ? "always" : patterns;
  return alwaysApply === false || trigger === "manual" || trigger === "model_decision" ? "on request" : "always";
}

/** At commas, but not those of `*.{ts,tsx}`. */
function splitPatterns(list: string): string[] {
  return (list.match(/(?:\{[^{}\n]*\}|[^,\n])+/g) ?? []).map((pattern) => pattern.trim()).filter(Boolean);
}
