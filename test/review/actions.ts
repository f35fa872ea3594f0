// Runs the steps of the workflow that `cuecard init` writes, as GitHub Actions would.

import { execFile } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { write } from "../files/support.js";
import { ROOT } from "../support/typescript.js";

export const WORKFLOW = ".github/workflows/cuecard.yml";

const TOOLS = {
  // A package with no dependencies that runs this build, so that npm needs no registry.
  "package/package.json": '{ "name": "cuecard", "version": "1.0.0", "bin": "cuecard" }',
  "package/cuecard": `#!/bin/sh\nexec "${process.execPath}" "${ROOT}/dist/cli.js" "$@"`,
  // It answers from the file that is named for the path's last part, through the filter that comes last.
  "bin/gh": '#!/bin/bash\nexec jq -r "${@: -1}" "$RUNNER_TEMP/${2##*/}.json"',
};

/** The little of the expression language that the workflow uses is JavaScript's, but for `.*.` and missing objects. */
function evaluate(expression, contexts) {
  const code = expression.replace(/\.\*\.(\w+)/g, ".map((each) => each.$1)").replace(/(?<=\w)\.(?=\w)/g, "?.");
  const scope = { join: (list = []) => list.join(), contains: (text, part) => text.includes(part), ...contexts };
  return new Function(...Object.keys(scope), `return ${code}`)(...Object.values(scope)) ?? "";
}

/** Gives the step that failed, if one did. Without `installs`, the command is there already. */
export async function runWorkflow(checkout, temp, { github, vars = {}, api = {}, installs = false }) {
  const { env, jobs } = load(readFileSync(join(checkout, WORKFLOW), "utf8"));
  const contexts = { github: { token: "token", server_url: "https://github.com", ...github }, vars, secrets: {} };
  const fill = (variables = {}) =>
    Object.entries(variables).map(([name, value]) => [
      name,
      `${value}`.replace(/\$\{\{(.*?)\}\}/g, (_, expression) => evaluate(expression, contexts)),
    ]);
  const answers = Object.entries(api).map(([name, answer]) => [`${name}.json`, JSON.stringify(answer)]);
  write(temp, {
    ...TOOLS,
    ...Object.fromEntries(answers),
    path: installs ? "" : `${temp}/package`,
    env: "",
    summary: "",
  });
  for (const tool of ["package/cuecard", "bin/gh"]) chmodSync(join(temp, tool), 0o755);
  const read = (name) => readFileSync(join(temp, name), "utf8").trim();

  let log = "";
  for (const step of jobs.review.steps) {
    if (!step.run || (step.name === "Install Cuecard" && !installs)) continue;
    if (step.if && !evaluate(step.if, contexts)) continue;
    const variables = {
      PATH: [read("path"), `${temp}/bin`, process.env.PATH].filter(Boolean).join(":"),
      HOME: temp,
      npm_config_offline: "true",
      RUNNER_TEMP: temp,
      GITHUB_REPOSITORY: "acme/library",
      GITHUB_PATH: join(temp, "path"),
      GITHUB_ENV: join(temp, "env"),
      GITHUB_STEP_SUMMARY: join(temp, "summary"),
      ...Object.fromEntries([...fill(env), read("env").split("="), ...fill(step.env)].filter(([name]) => name)),
    };
    const hasFailed = await new Promise((resolve) => {
      execFile("bash", ["-e", "-c", step.run], { cwd: checkout, env: variables }, (error, stdout, stderr) => {
        log += stdout + stderr;
        resolve(error !== null);
      });
    });
    if (hasFailed) return { failed: step.name, log, summary: read("summary") };
  }
  return { failed: undefined, log, summary: read("summary") };
}

export function pullRequest({ action = "synchronize", labels = [], label = undefined } = {}) {
  const head = { ref: "main", sha: "new", repo: { full_name: "ada/library" } };
  const request = { number: 7, head, labels: labels.map((name) => ({ name })) };
  return { event_name: "pull_request", event: { action, label: label && { name: label }, pull_request: request } };
}
