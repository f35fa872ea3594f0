import { KEY_PREFIX } from "../../framework/access/keys.js";
import { shareOf } from "../../framework/distribution/share.js";
import type { HostFolders } from "../../framework/hosts/host.js";
import { HOSTS } from "../../framework/hosts/hosts.js";
import { addressWithKey, type HostSetting, hostSettings, shellWord } from "../../framework/hosts/settings.js";
import { convertPrompt } from "../../library/formats/convert.js";
import { type Readable, readableBy, requireWholeFiles } from "./card.js";
import type { HostGuide } from "./contract.js";
import type { Visitor } from "./visitor.js";

/** How each host gets the library at `url`, by MCP and by `sync`, and whether `sync` brings it the prompt `name`. */
export async function hostGuides(
  url: string,
  serverName: string,
  visitor: Visitor,
  name: string,
): Promise<HostGuide[]> {
  const readable = await readableBy(visitor, name);
  const refusal = readable && (await requireWholeFiles(visitor).catch(() => "this server does not give out its files"));
  // An issuer's token would soon run out.
  const token = visitor.caller?.auth.accessToken;
  const settings = hostSettings(addressWithKey(url, token?.startsWith(KEY_PREFIX) ? token : undefined), serverName);
  return Promise.all(
    HOSTS.map(async ({ id, folders, quirks }, index) => ({
      ...(settings[index] as HostSetting),
      lacksPrompts: quirks.lacksPrompts,
      sync: folders && ["cuecard", "sync", url, "--for", id].map(shellWord).join(" "),
      whyNotSynced: folders && readable && (refusal || (await whyNotSynced(readable, folders.user))),
    })),
  );
}

async function whyNotSynced(
  { entry, prompt: { file }, bundle }: Readable,
  { commands }: HostFolders,
): Promise<string | undefined> {
  const [item] = shareOf([{ name: entry.names[0], entry }], bundle ? [bundle] : []).items;
  if (!item || item.reason) return item?.reason;
  const target = item.kind === "prompt" && commands ? commands.dialect : "skill";
  const converted = await convertPrompt({ dialect: item.dialect, name: "any", bytes: file.bytes }, target);
  return "reason" in converted ? converted.reason : undefined;
}
