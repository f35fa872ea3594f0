// The one function that makes a host's files from a caller's share.

import { hash } from "node:crypto";
import type { Host } from "../../framework/hosts/host.js";
import type { Contents, Share, SharedFile, SharedItem } from "../../framework/share/share.js";
import { type ConvertTarget, convertPrompt } from "../../library/formats/convert.js";
import { digestOf } from "../../library/formats/digest.js";
import { joinPath } from "../../library/trees/paths.js";
import type { DeliveredFile, Delivery, FoldersTarget, Label, Parcel, Plan, Target } from "./delivery.js";
import { chooseSkillFolders, foldersIn, skillFolders } from "./folders.js";
import { commandName, distinctNames, skillName } from "./names.js";

const SCRIPT = /\.(?:sh|bash|zsh|fish|py|rb|pl|php|[cm]?[jt]s|ps1|bat|cmd|exe)$/i;

/** Equal shares give equal files, on any machine. */
export async function deliver(share: Share, contents: Contents, target: Target): Promise<Delivery> {
  const { parcels, parts, omissions, plugins } = planDelivery(share, target);
  const files: DeliveredFile[] = [];
  for (const parcel of parcels) {
    const made = await parcel.make(contents);
    for (const file of made.files) files.push({ ...file, path: joinPath(parcel.folder, file.path) });
    omissions.push(...made.omissions);
  }
  return { files, parts: await parts.make(contents), omissions, plugins };
}

/** The same in two steps, for a caller that fetches and makes only what has changed. */
export function planDelivery(share: Share, target: Target): Plan {
  const parts = { fingerprint: "", needs: [], make: async () => [] };
  const plan: Plan = { parcels: [], parts, omissions: [], plugins: [] };
  const hosts = target.way === "marketplace" ? [target.host] : [...target.hosts];
  const all = share.sources.flatMap(({ items }) => items);
  const names = { command: distinctNames(all, commandName), skill: distinctNames(all, skillName) };
  for (const source of share.sources) {
    const plugin = skillName(source.name);
    if (target.way === "marketplace")
      plan.plugins.push({ name: plugin, source: source.name, isOptional: !!source.isOptional });
    for (const item of source.items) {
      const label = { id: item.id, kind: item.kind, name: item.name, source: source.name, plugin: item.plugin };
      if (item.reason) {
        plan.omissions.push({ label, hosts, reason: item.reason, staysOnMcp: true });
        continue;
      }
      const places = target.way === "marketplace" ? [inPlugin(plugin, target.host)] : placesFor(item, target);
      for (const place of places) {
        const name = (place.extension ? names.command : names.skill).get(item) ?? "";
        plan.parcels.push(parcel(item, label, place, name));
      }
    }
  }
  if (target.way === "marketplace") plan.parcels.push(index(share, plan, hosts));
  return plan;
}

interface Place {
  folder: string;
  hosts: Host[];
  dialect: ConvertTarget;
  extension: string;
}

function inPlugin(plugin: string, host: Host): Place {
  const folder = host.id === "gemini" ? "skills" : `plugins/${plugin}/skills`;
  return { folder, hosts: [host], dialect: "skill", extension: "" };
}

function index({ name }: Share, { plugins }: Plan, hosts: Host[]): Parcel {
  const isExtension = hosts[0]?.id === "gemini";
  const place = isExtension ? "gemini-extension.json" : ".claude-plugin/marketplace.json";
  const listed = plugins.map((each) => ({ name: each.name, source: `./plugins/${each.name}` }));
  const json = isExtension ? { name, version: "1.0.0" } : { name, owner: { name }, plugins: listed };
  const bytes = Buffer.from(JSON.stringify(json, null, 2));
  const files = [{ path: place, digest: digestOf(bytes), size: bytes.length, bytes }];
  const label: Label = { id: "", kind: "plugin", name, source: name };
  const make = async () => ({ files, omissions: [], runsCommands: false });
  return { folder: "", place, label, items: [], hosts, namesakes: [], fingerprint: digestOf(bytes), needs: [], make };
}

function placesFor(item: SharedItem, target: FoldersTarget): Place[] {
  const places: Place[] = [];
  for (const host of item.kind === "prompt" ? target.hosts : []) {
    const { commands } = foldersIn(host, target.way);
    if (commands)
      places.push({ ...commands, folder: target.locate?.(host, commands.path) ?? commands.path, hosts: [host] });
  }
  const served = places.flatMap(({ hosts }) => hosts);
  const needy = target.hosts.filter((host) => !served.includes(host));
  for (const folder of chooseSkillFolders(needy, served, target)) {
    const hosts = needy.filter((host) => skillFolders(host, target).includes(folder));
    places.push({ folder, hosts, dialect: "skill", extension: "" });
  }
  return places;
}

function parcel(item: SharedItem, label: Label, { folder, hosts, dialect, extension }: Place, name: string): Parcel {
  const [main, ...rest] = item.files as [SharedFile, ...SharedFile[]];
  return {
    folder,
    place: name + extension,
    label,
    items: [label],
    hosts,
    namesakes: [],
    fingerprint: hash("sha256", JSON.stringify([item, name, dialect]), "base64url"),
    needs: item.files,
    async make(contents) {
      const read = ({ digest }: SharedFile): Uint8Array => contents.get(digest) as Uint8Array;
      const converted = await convertPrompt({ dialect: item.dialect, name, bytes: read(main) }, dialect);
      if ("reason" in converted) {
        const omissions = [{ label, hosts, reason: converted.reason, staysOnMcp: true as const }];
        return { files: [], omissions, runsCommands: false };
      }
      const { path, bytes } = converted;
      const others = rest.map((file) => ({ ...file, path: `${name}/${file.path}`, bytes: read(file) }));
      return {
        files: [{ path, digest: digestOf(bytes), size: bytes.length, bytes }, ...others],
        omissions: [],
        runsCommands: converted.runsCommands || others.some((file) => file.executable || SCRIPT.test(file.path)),
      };
    },
  };
}
