import { readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { loadPrompts } from "cuecard/files";
import { connect } from "cuecard/testing";
import { onTestFinished } from "vitest";
import { repositoryWith } from "../files/git.js";
import { type Files, folderWith, soon } from "../files/support.js";
import { listenOnLoopback } from "../support/authorization.js";
import { makeServer, textOf } from "../support/server.js";

export const BROKEN = "---\nroles: [a\n---\nBroken";
/** Its header can be read, so an older release still serves the file. */
export const BAD_TEMPLATE = "---\narguments: {}\n---\n{% if %}";
export const CANARY = "channels:\n  canary: { ref: next, users: [ada], roles: [beta] }\n";
export const ADA = { userId: "ada" };

/** A repository to serve. A change to `null` deletes the file. */
export function remoteWith(files: Files) {
  const repository = repositoryWith(files);
  const { folder, git } = repository;
  const commit = (changes = {}) => {
    const entries = Object.entries(changes);
    for (const [path, content] of entries) if (content === null) rmSync(join(folder, path));
    return repository.commit(Object.fromEntries(entries.filter(([, content]) => content !== null)));
  };
  return {
    ...repository,
    target: `git+${repository.url}#main`,
    commit,
    /** Commits on a branch, which starts from `main` if it is new. */
    commitOn(branch, changes) {
      git("switch", ...(git("branch", "--list", branch) ? [] : ["--create"]), branch);
      const made = commit(changes);
      git("switch", "main");
      return made;
    },
    goDown: () => renameSync(join(folder, ".git"), join(folder, "away")),
    comeBack: () => renameSync(join(folder, "away"), join(folder, ".git")),
  };
}

/** The remote as it is now, over HTTP. A request for which `intercept` gives anything is its to answer. */
export async function overHttp({ folder, git }, intercept) {
  git("update-server-info");
  const { origin } = await listenOnLoopback(async (req, res) => {
    if (await intercept(req, res)) return;
    try {
      res.end(readFileSync(join(folder, ".git", req.url.split("?")[0].replace("/lib.git", ""))));
    } catch {
      res.writeHead(404).end();
    }
  }, onTestFinished);
  return { target: `git+${origin}/lib.git#main` };
}

export const copyIn = (data) => join(data, "git", readdirSync(join(data, "git"))[0]);

/** A server of the remote's releases, with a copy of its own unless it is given `data`. */
export async function serveReleases({ target }, { server = makeServer(), data = folderWith({}), ...options } = {}) {
  const loaded = await loadPrompts(server, target, { data, ...options });
  onTestFinished(loaded.close);
  const as = (caller?) => {
    const heard = [];
    const client = connect(server, { as: caller, onNotification: ({ method }) => heard.push(method) });
    return {
      client,
      heard,
      listen(notifications) {
        client.request("subscriptions/listen", { notifications }).catch(() => {});
      },
      names: async () => (await client.listPrompts()).prompts.map(({ name }) => name).sort(),
      text: async (name) => textOf(await client.getPrompt(name)),
      version: async (name) => (await client.getPrompt(name))._meta["cuecard/version"],
    };
  };
  const release = () => loaded.report.release;
  return {
    server,
    data,
    loaded,
    release,
    as,
    ...as(),
    logged: (message) => server.logged.filter((line) => line.message.startsWith(message)),
    serves: (commit) => soon(() => release().commit).toBe(commit),
    servesInChannel: (commit) => soon(() => release().channels[0]?.commit).toBe(commit),
    meets: (fault) => soon(() => release().faults.join()).toMatch(fault),
  };
}

export const follow = (remote, options = {}) => serveReleases(remote, { pollMs: 30, ...options });
