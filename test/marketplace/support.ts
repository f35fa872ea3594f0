import { execFile } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { loadPrompts } from "cuecard/files";
import { addKey, keyFile, removeKey } from "cuecard/keys";
import { onTestFinished } from "vitest";
import { folderWith } from "../files/support.js";
import { makeServer } from "../support/server.js";

export const MANIFEST = `name: acme
roles: [engineer, security, beta, admin]
sources:
  team: { path: team, public: true }
  security: { path: security, roles: [security] }
`;

export const skill = (name, text) => `---\nname: ${name}\ndescription: About ${name}\n---\n${text}\n`;

export const LIBRARY = {
  "cuecard.yaml": MANIFEST,
  "team/commands/review.md": "---\ndescription: About review\n---\nReview this: $ARGUMENTS",
  "team/skills/pdf/SKILL.md": skill("pdf", "Fill in the form."),
  "security/skills/audit/SKILL.md": skill("audit", "SECRET-AUDIT"),
};

/** For a server that has no sign-in. */
export const OPEN_LIBRARY = { ...LIBRARY, "cuecard.yaml": "name: acme\nsources:\n  team: { path: team }\n" };

const GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_GLOBAL: devNull,
  GIT_TERMINAL_PROMPT: "0",
  // No sample hooks to copy, and no process after each fetch or commit that looks for something to tidy.
  GIT_TEMPLATE_DIR: "",
  GIT_CONFIG_COUNT: "1",
  GIT_CONFIG_KEY_0: "maintenance.auto",
  GIT_CONFIG_VALUE_0: "false",
};

/** Not synchronous, since the server may be in this process. */
export function git(cwd, ...args) {
  return new Promise((resolve) => {
    const options = { cwd, env: GIT_ENV, maxBuffer: 2 ** 28 };
    execFile("git", args, options, (error, stdout, stderr) => resolve({ ok: !error, stdout: stdout.trim(), stderr }));
  });
}

export function gitUrl(endpoint, host, key, user = "key") {
  const url = new URL(`hosts/${host}.git`, endpoint);
  return key ? Object.assign(url, { username: user, password: key }).href : url.href;
}

/** Throws with git's words if it fails. */
export async function clone(url, ...settings) {
  const folder = folderWith({});
  const { ok, stderr } = await git(folder, ...settings, "clone", "--quiet", url, ".");
  if (!ok) throw new Error(stderr);
  const paths = readdirSync(folder, { recursive: true }).filter(
    (path) => !/^\.git(\/|$)/.test(path) && statSync(join(folder, path)).isFile(),
  );
  const files = Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), "utf8")]));
  const commit = (await git(folder, "rev-parse", "HEAD")).stdout;
  return { folder, files, commit, text: JSON.stringify(files) };
}

export const listedPlugins = ({ files }) =>
  JSON.parse(files[".claude-plugin/marketplace.json"]).plugins.map(({ name }) => name);

/** A file of keys for these people, each with their roles. */
export async function keysFor(people) {
  const path = join(folderWith({}), "keys.json");
  const keys = {};
  for (const [name, roles] of Object.entries(people)) keys[name] = await addKey(path, name, { roles });
  return { path, keys, remove: (name) => removeKey(path, name) };
}

export const PEOPLE = { ada: ["engineer"], bob: ["engineer"], sam: ["security"], root: ["admin"] };

/** A server in code, which has done nothing for its marketplace but load files and listen. */
export async function serveLibrary(files = LIBRARY, { prepare, watch, ...options } = {}) {
  const { path, keys, remove } = await keysFor(PEOPLE);
  const folder = folderWith(files);
  const server = makeServer({ name: "acme", keys: keyFile(path), ...options });
  prepare?.(server);
  const loaded = await loadPrompts(server, folder, { watch });
  onTestFinished(loaded.close);
  const { url } = await server.listen(0);
  const get = (route, person, headers = {}) =>
    fetch(new URL(route, url), { headers: { ...(person && { authorization: `Bearer ${keys[person]}` }), ...headers } });
  const urlFor = (person, host = "claude", user?) => gitUrl(url, host, keys[person], user);
  return { server, folder, url, keys, remove, get, urlFor };
}

export const REFS = "hosts/claude.git/info/refs?service=git-upload-pack";
