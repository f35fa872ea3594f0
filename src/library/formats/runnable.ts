// What a host would run on a person's machine. Delivery holds it back, and `diff` reports it.

const SCRIPT = /\.(?:sh|bash|zsh|fish|py|rb|pl|php|[cm]?[jt]s|ps1|bat|cmd|exe)$/i;

/** What runs by itself, and so needs `allow`. A plugin's monitors count as hooks, and its language servers as MCP servers. */
export const GUARDED = {
  hooks: {
    noun: "hooks",
    key: /^(?:hooks|monitors|subagentStatusLine)$/i,
    file: /^(?:com\.github\.copilot\/)?(?:hooks\.json|hooks\/[^/]+\.json|monitors\/monitors\.json)$/i,
  },
  mcp: {
    noun: "MCP servers",
    key: /^(?:mcp|lsp)[-_]?servers$/i,
    file: /^(?:(?:\.github\/|\.vscode\/|com\.github\.copilot\/)?\.?(?:mcp|lsp)\.json|\.devcontainer\/devcontainer\.json)$/i,
  },
};

/** The files of a plugin in which a host looks for those keys. */
export const PLUGIN_MANIFEST =
  /^(?:(?:\.[\w-]*plugin\/|\.github\/plugin\/|\.agents\/plugins\/)?(?:plugin|marketplace)|gemini-extension|settings)\.json$/i;

interface MaybeScript {
  path: string;
  executable?: boolean;
}

/** By its name or its run bit. */
export function looksLikeScript({ path, executable }: MaybeScript): boolean {
  return executable || SCRIPT.test(path);
}

/** By those, or by `#!` at its start. */
export function isScript(file: MaybeScript & { bytes: Uint8Array }): boolean {
  return looksLikeScript(file) || (file.bytes[0] === 0x23 && file.bytes[1] === 0x21);
}

/** A list, or a line such as `Read, Bash(git diff, git log)`. */
export function toolList(tools: unknown): string[] | undefined {
  if (Array.isArray(tools)) return tools.map((tool) => String(tool).trim());
  return typeof tools === "string" ? (tools.match(/[^\s,()[\]"']+(?:\([^)]*\))?/g) ?? []) : undefined;
}
