// Subagents, in each host's format.

import type { Host, HostFiles } from "../../framework/hosts/host.js";
import type { JsonObject } from "../../framework/protocol/types.js";
import type { Contents } from "../../framework/share/share.js";
import { GAP, markdownFile } from "../../library/formats/dialects/writing.js";
import { tomlFile } from "../../library/formats/header/toml.js";
import { isSubagentForPeople } from "../../library/formats/subagent.js";
import { abridge } from "../../library/formats/text.js";
import { allowedSettings } from "./allow.js";
import { inert, ownFile, readBody } from "./components.js";
import { newFile, withBytes } from "./files.js";
import { filesFor } from "./folders.js";
import { callable, type ItemOffer } from "./offers.js";
import { placePrompt, type StandIn } from "./prompts.js";
import { pointerFor } from "./references.js";
import type { Lack, Site, Written } from "./site.js";
import { opencodePermissions, readGrant, type ToolGrant, toolNames } from "./tools.js";

interface SubagentFormat {
  extension: string;
  /** Set if the file's name is the subagent's. Otherwise its header must have it. */
  isNamedByFile?: true;
  /** The keys that hold it to a grant. */
  limits(grant: ToolGrant): JsonObject;
  /** Set if those keys say too little, so the model is told of the grant too. */
  isOnlyTold?: true;
  /** The keys that every converted subagent has. */
  always?: JsonObject;
  /** The keys that keep the model from starting it. Absent if none do. */
  forPeopleOnly?: JsonObject;
  defuse?(body: string): string;
}

const FORMATS: Record<HostFiles["format"], SubagentFormat> = {
  claude: { extension: ".md", limits: (grant) => ({ tools: toolNames(grant, "claude") }) },
  codex: {
    extension: ".toml",
    // It does all by its shell, so only its sandbox could hold it back. Codex 0.177 gives it the session's all the same.
    isOnlyTold: true,
    limits: ({ abilities }) => ({
      sandbox_mode: abilities.includes("shell") ? undefined : "read-only",
      web_search: abilities.includes("search") ? undefined : "disabled",
    }),
  },
  copilot: {
    extension: ".agent.md",
    isNamedByFile: true,
    limits: (grant) => ({ tools: toolNames(grant, "copilot") }),
    forPeopleOnly: { "disable-model-invocation": true },
  },
  cursor: {
    extension: ".md",
    isOnlyTold: true,
    limits: ({ abilities }) => ({ readonly: !abilities.includes("shell") || undefined }),
  },
  gemini: {
    extension: ".md",
    limits: (grant) => ({ tools: toolNames(grant, "gemini") }),
    // It takes `${word}` for an input, and refuses to start a subagent that lacks one.
    defuse: (body) => body.replace(/\$(?=\{\w+\})/g, `$${GAP}`),
  },
  opencode: {
    extension: ".md",
    isNamedByFile: true,
    limits: (grant) => ({ permission: opencodePermissions(grant) }),
    always: { mode: "subagent" },
    forPeopleOnly: { mode: "primary" },
  },
};

const ONLY_TOLD = { lacks: "a firm limit on its tools", reason: "there the model can only be told of one" };
const RUNS_COMMANDS = /^(?:hooks|mcp[-_]?servers)$/i;

export function placeSubagent(site: Site, offer: ItemOffer, hosts: readonly Host[], served: readonly Host[]): void {
  const { settings = {} } = offer;
  const isForPeople = isSubagentForPeople(settings);
  const takesSubagent = (host: Host): boolean => {
    const { format } = filesFor(host);
    const keepsToPeople = format === offer.dialect || FORMATS[format].forPeopleOnly !== undefined;
    return site.folders(host).subagents !== undefined && (!isForPeople || keepsToPeople);
  };
  const native = hosts.filter(takesSubagent);
  for (const host of native) {
    const { format } = filesFor(host);
    const name = site.names.subagent(offer, host);
    const place = name + FORMATS[format].extension;
    const { edit, inputs } = pointerFor(site, offer, [host]);
    site.add({
      hosts: [host],
      folder: site.locate(host, site.folders(host).subagents as string),
      place,
      label: offer.label,
      callables: callable(offer, "subagent", name),
      needs: [ownFile(offer)],
      inputs: [inputs, offer.dialect, offer.source.allow, offer.isRestricted],
      write: (contents) =>
        format === offer.dialect
          ? writeOwn(offer, { name, place, format, edit }, contents)
          : writeConverted(offer, { name, place, format, edit, isForPeople }, contents),
    });
  }
  const others = hosts.filter((host) => !native.includes(host));
  if (others.length === 0) return;
  placePrompt(site, offer, others, [...served, ...native], asSkill(offer, isForPeople));
  if (readGrant(settings, offer.dialect)) site.leaveOut(offer.label, others, ONLY_TOLD.reason, ONLY_TOLD.lacks);
}

interface Destination {
  name: string;
  place: string;
  format: HostFiles["format"];
  edit(text: string): string;
  isForPeople?: boolean;
}

/** The same bytes, unless something in them has to change. */
async function writeOwn(
  offer: ItemOffer,
  { name, place, format, edit }: Destination,
  contents: Contents,
): Promise<Written> {
  const { settings, lacks } = allowedSettings(offer.settings ?? {}, offer.source.allow);
  const body = await readBody(offer, contents);
  const edited = edit(body);
  const naming = FORMATS[format].isNamedByFile ? {} : { name };
  const header = { ...settings, ...naming, description: settings.description || offer.description || name };
  const hasSameHeader = lacks.length === 0 && Object.entries(header).every(([key, value]) => settings[key] === value);
  // Gemini CLI refuses a header that has a rule. `settings` has none.
  const mustLoseRule = offer.isRestricted && (format === "gemini" || format === "codex");
  const isSame = hasSameHeader && edited === body && !mustLoseRule;
  const content = isSame ? withBytes(ownFile(offer), contents).bytes : fileText(format, header, edited);
  return {
    files: [newFile(place, content)],
    lacks,
    runsCommands: Object.keys(settings).some((key) => RUNS_COMMANDS.test(key)),
  };
}

async function writeConverted(offer: ItemOffer, destination: Destination, contents: Contents): Promise<Written> {
  const { name, place, format, edit, isForPeople } = destination;
  const { isNamedByFile, limits, isOnlyTold, always, forPeopleOnly, defuse } = FORMATS[format];
  const { settings = {} } = offer;
  const grant = readGrant(settings, offer.dialect);
  const header = {
    name: isNamedByFile ? undefined : name,
    description: offer.description || name,
    ...always,
    ...(isForPeople && forPeopleOnly),
    ...(grant && limits(grant)),
  };
  const told = grant && isOnlyTold ? `\n\n${tell(grant)}` : "";
  const body = (await readBody(offer, contents)) + told;
  const text = fileText(format, header, edit(defuse?.(body) ?? body));

  const lacks: Lack[] = told ? [ONLY_TOLD] : [];
  if (!told && grant?.dropped.length)
    lacks.push({ lacks: `the tools ${grant.dropped.join(", ")}`, reason: "they have no match there" });
  for (const key of Object.keys(settings).filter((each) => RUNS_COMMANDS.test(each))) {
    lacks.push({ lacks: `its '${key}'`, reason: "they are not converted" });
  }
  return { files: [newFile(place, text)], lacks };
}

function fileText(format: HostFiles["format"], header: JsonObject, body: string): string {
  return format === "codex" ? tomlFile({ ...header, developer_instructions: body }) : markdownFile(header, body);
}

function tell({ abilities, dropped }: ToolGrant): string {
  return `In this role, use tools only for these: ${[...abilities, ...dropped].join(", ") || "nothing"}.`;
}

/** A skill grants no tool, and cannot take one away, so the model is told of the limit. */
function asSkill(offer: ItemOffer, isForPeople: boolean): StandIn {
  const grant = readGrant(offer.settings ?? {}, offer.dialect);
  const opening = [
    isForPeople
      ? "Take on the role below."
      : "Give the role below to a subagent, with its task. If you cannot start one, take it on yourself.",
    grant && tell(grant),
  ];
  return {
    onlyFor: isForPeople ? "people" : undefined,
    async write(name, contents) {
      const description = abridge(offer.description || name, 1024);
      const header = { name, description, "disable-model-invocation": isForPeople || undefined };
      return markdownFile(header, `${opening.filter(Boolean).join(" ")}\n\n${inert(await readBody(offer, contents))}`);
    },
  };
}
