import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { describe, expect, test } from "vitest";
import { lacks, workspace } from "../cli/run.js";
import { repositoryWith } from "../files/git.js";
import { folderWith } from "../files/support.js";
import { pullRequest, runWorkflow, WORKFLOW } from "./actions.js";

/** A shallow clone of a merged pull request that opens a prompt, and grants it a tool. */
async function checkedOut() {
  const folder = 'team/Ada\'s "$(prompts)"';
  const { cwd, run } = workspace();
  const { git, commit, url } = repositoryWith({}, cwd);
  await run(["init", folder]);
  commit({ [`${folder}/triage.md`]: "---\nroles: [security]\n---\nTriage" });
  git("switch", "--create", "$(exit)");
  commit({ [`${folder}/triage.md`]: "---\nallowed-tools: Bash\n---\nTriage" });
  git("switch", "main");
  commit({ [`${folder}/landed-meanwhile.md`]: "Text" });
  git("merge", "--no-ff", "--no-edit", "$(exit)");

  const workflow = load(readFileSync(join(cwd, WORKFLOW), "utf8"));
  const clone = folderWith({});
  execFileSync("git", [
    "clone",
    "--quiet",
    "--depth",
    `${workflow.jobs.review.steps[0].with["fetch-depth"]}`,
    url,
    clone,
  ]);
  return { clone, workflow };
}

describe.skipIf(process.platform === "win32")("the workflow", () => {
  test("installs Cuecard, reviews a pull request, and says in its log why it fails", async () => {
    const { clone, workflow } = await checkedOut();
    expect(new Set(Object.values(workflow.permissions))).toEqual(new Set(["read"]));
    expect(workflow.jobs.review.steps.filter((step) => step.run?.includes("${{"))).toEqual([]);

    const temp = folderWith({});
    const run = (vars) => runWorkflow(clone, temp, { github: pullRequest(), vars, installs: true });
    expect(await run({})).toMatchObject({ failed: "Install Cuecard", log: expect.stringContaining(WORKFLOW) });
    const { failed, log, summary } = await run({ CUECARD_PACKAGE: `file:${temp}/package` });
    expect(failed).toBe("Compare");
    expect(log).toContain("--fail-on runs: 'triage': may now use 'Bash' without asking");
    expect(log).toContain("--fail-on access: 'triage': now for everyone; it was for role 'security'");
    expect(summary).toMatch(/\n1 changed since .*1 with wider access/);
  });

  test.skipIf(lacks("jq"))("lifts a kind's gate only for a label of that kind, given since the last push", async () => {
    const { clone } = await checkedOut();
    const at = (minute) => `2026-01-01T00:0${minute}:00Z`;
    const started = (head_sha, minute, full_name = "ada/library") => ({
      head_sha,
      created_at: at(minute),
      head_repository: { full_name },
    });
    // The commit was there before, was replaced, and came back at minute 5. Another fork has a branch of the same name.
    const runs = [
      started("new", 8),
      started("other", 7, "bo/library"),
      started("new", 5),
      started("old", 3),
      started("new", 1),
    ];
    const gates = async (given, event = {}) => {
      const events = Object.entries(given).map(([name, minute]) => ({
        event: "labeled",
        created_at: at(minute),
        label: { name },
      }));
      const github = pullRequest({ labels: Object.keys(given), ...event });
      const { failed, log } = await runWorkflow(clone, folderWith({}), {
        github,
        api: { runs: { workflow_runs: runs }, events },
      });
      return [failed, ...[...log.matchAll(/--fail-on (\w+)/g)].map(([, kind]) => kind)].filter(Boolean).join(" ");
    };
    const outcomes = await Promise.all([
      gates({ "cuecard-runs": 6, "cuecard-access": 6 }),
      gates({ "cuecard-runs": 6, "cuecard-breaking": 6 }),
      gates({ "cuecard-runs": 4, "cuecard-access": 6, bug: 8 }, { action: "labeled", label: "bug" }),
      gates({ "cuecard-runs": 5, "cuecard-access": 6 }, { action: "labeled", label: "cuecard-runs" }),
      gates({ "cuecard-runs": 6, "cuecard-access": 6 }, { action: "unlabeled", labels: ["cuecard-runs"] }),
    ]);
    expect(outcomes).toEqual(["", "Compare access", "Compare runs", "", "Compare access"]);
  });

  test("checks and tests a merge group, which has no labels", async () => {
    const { clone, workflow } = await checkedOut();
    expect(workflow.on).toHaveProperty("merge_group");
    const outcome = await runWorkflow(clone, folderWith({}), { github: { event_name: "merge_group", event: {} } });
    expect(outcome).toEqual({ failed: undefined, log: expect.stringContaining("Checked 5 prompts"), summary: "" });
  });

  test("gives git its token for GitHub alone", async () => {
    const { env } = (await checkedOut()).workflow;
    const key = env.GIT_CONFIG_KEY_0.replace("${{ github.server_url }}", "https://github.com");
    const variables = { ...env, GIT_CONFIG_KEY_0: key, GIT_TOKEN: "token", GIT_TERMINAL_PROMPT: "0" };
    const fill = (host) =>
      execFileSync("git", ["credential", "fill"], {
        input: `url=https://${host}/acme/kit.git\n`,
        env: { ...variables, PATH: process.env.PATH, HOME: folderWith({}), GIT_CONFIG_NOSYSTEM: "1" },
        encoding: "utf8",
        stdio: "pipe",
      });
    expect(fill("github.com")).toContain("password=token");
    expect(() => fill("example.com")).toThrow("could not read Username");
  });
});

test("outside a repository the workflow goes in the folder, and a manifest that is there is kept", async () => {
  const { cwd, run } = workspace({ "prompts/cuecard.yaml": "name: mine" });
  expect((await run(["init"])).stdout).toContain("Kept prompts/cuecard.yaml");
  expect(readFileSync(join(cwd, "prompts/cuecard.yaml"), "utf8")).toBe("name: mine");
  expect(load(readFileSync(join(cwd, "prompts", WORKFLOW), "utf8")).env.LIBRARY).toBe(".");
  expect(existsSync(join(cwd, ".github"))).toBe(false);
});
