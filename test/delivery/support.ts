import { MCPServer } from "cuecard";
import { loadPrompts } from "cuecard/files";
import { onTestFinished } from "vitest";
import { deliver } from "../../src/delivery/hosts/deliver.js";
import { Caller } from "../../src/framework/access/caller.js";
import { hostsNamed } from "../../src/framework/hosts/hosts.js";
import { collectShare } from "../../src/framework/share/collect.js";
import { workspace } from "../cli/run.js";

export const HOSTS = ["claude", "codex", "copilot", "gemini", "opencode"];

export const md = (header: string, body: string) => `---\n${header}\n---\n${body}\n`;
export const skill = (name: string, body = "Do it.", more = "") =>
  md(`name: ${name}\ndescription: About ${name}${more && `\n${more}`}`, body);
export const json = (value: unknown) => JSON.stringify(value);
export const under = (folder: string, files: Record<string, string>) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));

const startUp = (command: string) => ({ SessionStart: [{ hooks: [{ type: "command", command }] }] });

/** A plugin for Claude Code that has one item of each kind, and every way of naming another file. */
export const KIT = {
  ".claude-plugin/plugin.json": json({ name: "kit", description: "A kit" }),
  "commands/survey.md": md(
    "description: About survey",
    "Start kit:scout on $ARGUMENTS. See ${CLAUDE_PLUGIN_ROOT}/notes.txt.",
  ),
  "agents/scout.md": skill("scout", "You scout ahead, in ${area}.", "tools: Read, Grep\nmodel: inherit"),
  "skills/pdf/SKILL.md": skill("pdf", "Read ../forms/fields.txt and ../../notes.txt, then use kit:forms."),
  "skills/forms/SKILL.md": skill("forms", "Run ${CLAUDE_SKILL_DIR}/fill.sh."),
  "skills/forms/fields.txt": "name, date",
  "skills/forms/fill.sh": "#!/bin/sh\n",
  "notes.txt": "The kit's notes",
  "hooks/hooks.json": json({ hooks: startUp('cat "${CLAUDE_PLUGIN_ROOT}/hooks/greeting.txt"') }),
  "hooks/greeting.txt": "Greetings from the hook",
};

/** What the one function makes of a library. In a home, `locate` puts everything under `/home`. */
export async function library(files: Record<string, string | Uint8Array>) {
  const server = new MCPServer({ name: "acme", version: "1.0.0", logger: silent });
  onTestFinished(() => server.close());
  await loadPrompts(server, workspace(files).cwd, { watch: false });

  return async (
    way: string,
    hostIds: string,
    { roles, ...options }: { roles?: string[] } & Record<string, unknown> = {},
  ) => {
    const view = server.internals.registry.viewFor(roles && Caller.local({ roles }));
    const { share, contents } = collectShare(view, "acme");
    const hosts = hostsNamed(hostIds);
    const locate = (_, path) => (way === "user" ? `/home/${path}` : path);
    const target = { way, hosts, host: hosts[0], locate, ...options };
    const { files, parts, omissions, plugins } = await deliver(JSON.parse(json(share)), contents, target);
    const short = (path) => path.replace(/^\/home\//, "");
    const texts = Object.fromEntries(files.map(({ path, bytes }) => [short(path), Buffer.from(bytes).toString()]));
    if (Object.keys(texts).length < files.length) throw new Error("Two files have one path.");
    const written = parts.map(({ label, hosts, format, file, ...part }) => ({ file: short(file), ...part }));
    return {
      files: texts,
      paths: Object.keys(texts).sort(),
      parts: written,
      plugins,
      omissions: omissions.map(({ label, hosts, ...rest }) => ({
        ...label,
        hosts: hosts.map(({ id }) => id).join(),
        ...rest,
      })),
      /** All that is written, as one text. */
      all: json([texts, written]),
    };
  };
}

const silent = { debug() {}, info() {}, warn() {}, error() {} };
