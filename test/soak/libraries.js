// The two libraries under soak, and their authors: a folder that is edited, and a repository that gets commits.

import { execFile } from "node:child_process";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const FOLDER_PROMPTS = 50;
const MANIFEST = `name: soak
roles: [engineer, security, beta, admin]
sources:
  team: { path: team, public: true, prefix: false }
  security: { path: security, roles: [security] }
channels:
  canary: { ref: next, roles: [beta] }
usage: true
`;

/** Each stands in the files of one audience alone. */
export const MARKS = { security: "FOR-SECURITY", beta: "FOR-BETA" };

/** With none of the user's settings, so no helper of theirs is given a key. */
export async function git(cwd, ...args) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_TERMINAL_PROMPT: "0" };
  return (await promisify(execFile)("git", args, { cwd, env })).stdout;
}

export function makeFolder(folder) {
  mkdirSync(folder);
  for (let index = 0; index < FOLDER_PROMPTS; index++) savePrompt(folder, index);
}

export async function makeRepository(repository) {
  mkdirSync(repository);
  await git(repository, "init", "--quiet", "--initial-branch", "main");
  await commit(repository, {
    "cuecard.yaml": MANIFEST,
    "team/skills/pdf/SKILL.md": "---\nname: pdf\ndescription: Fills in forms\n---\nFill in the form.",
    "team/agents/scout.md": "---\nname: scout\ndescription: Looks around\n---\nLook.",
    "security/commands/audit.md": MARKS.security,
  });
  await release(repository, false);
}

function savePrompt(folder, index) {
  const draft = join(folder, ".saving");
  writeFileSync(draft, `---\narguments:\n  topic: {}\n---\nExplain {{ topic }}, take ${Math.random()}.`);
  renameSync(draft, join(folder, `file-${index}.md`));
}

async function commit(repository, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(repository, path)), { recursive: true });
    writeFileSync(join(repository, path), text);
  }
  await git(repository, "add", "--all");
  await git(repository, "-c", "user.name=Soak", "-c", "user.email=soak@example.com", "commit", "--message", "Change");
}

/** A commit on stable, and one on the channel's branch. A broken one is passed over, and withholds the marketplace. */
async function release(repository, isBroken) {
  await commit(repository, {
    "team/commands/released.md": `Release ${Math.random()}`,
    "team/commands/fragile.md": isBroken ? "---\nroles: [\n---\nBroken" : "Whole",
  });
  await git(repository, "switch", "--detach");
  await commit(repository, { "team/commands/trial.md": `${MARKS.beta} ${Math.random()}` });
  await git(repository, "branch", "--force", "next");
  await git(repository, "switch", "main");
}

export const AUTHORS = {
  async releaser({ repository }) {
    await release(repository, Math.random() < 0.1);
    await sleep(400);
  },
  async editor({ folder }) {
    savePrompt(folder, Math.floor(Math.random() * FOLDER_PROMPTS));
    await sleep(250);
  },
};
