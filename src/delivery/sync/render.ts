// From an item's files to those that one host's folder gets.

import type { SyncFile, SyncItem } from "../../framework/protocol/sync.js";
import { convertPrompt } from "../../library/formats/convert.js";
import { digestOf } from "../../library/formats/digest.js";
import type { HostFolder } from "./folders.js";
import { isScript } from "./origins/checks.js";
import type { Content } from "./origins/origin.js";

const SCRIPT = /\.(?:sh|bash|zsh|fish|py|rb|pl|php|[cm]?[jt]s|ps1|bat|cmd|exe)$/i;

/** The paths are from the host's folder. */
export type Rendered = { contents: Content[]; runsCommands: boolean } | { reason: string };

export async function render(item: SyncItem, contents: Content[], folder: HostFolder, name: string): Promise<Rendered> {
  const [main, ...rest] = contents as [Content, ...Content[]];
  const converted = await convertPrompt({ dialect: item.dialect, name, bytes: main.bytes }, folder.dialect);
  if ("reason" in converted) return converted;

  const { bytes } = converted;
  const hasScripts = rest.some((content) => looksLikeScript(content) || isScript(content.bytes));
  return {
    contents: [
      { path: mainPath(folder, name), digest: digestOf(bytes), size: bytes.length, bytes },
      ...rest.map((content) => ({ ...content, path: `${name}/${content.path}` })),
    ],
    runsCommands: converted.runsCommands || hasScripts,
  };
}

export function looksLikeScript({ path, executable }: SyncFile): boolean {
  return executable || SCRIPT.test(path);
}

export function mainPath({ extension }: HostFolder, name: string): string {
  return extension ? name + extension : `${name}/SKILL.md`;
}
