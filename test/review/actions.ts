// Runs the steps of the workflow that `cuecard init` writes, as GitHub Actions would.

import { spawn } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { load } from "js-yaml";
import { only, startInProcess } from "../cli/in-process.js";
import { watch } from "../cli/run.js";
import { write } from "../files/support.js";
import { ROOT } from "../support/typescript.js";

export const WORKFLOW = ".github/workflows/cuecard.yml";

const TOOLS = {
  // A package with no dependencies that runs this build, so that npm needs no registry.
  "package/package.json": '{ "name": "cuecard", "version": "1.0.0", "bin": "cuecard" }',
  "package/cuecard": `#!/bin/sh\nexec "${process.execPath}" "${ROOT}/dist/cli.js" "$@"`,
  // Where nothing is installed, the test's own process runs the command. Descriptor 3 leads to it.
  "relay/cuecard": `#!/bin/bash
    IFS=$'\\t'; echo "$*" >&3
    for part in stdout stderr code; do IFS= read -r -d '' "$part" <&3; done
    printf %s "$stdout"; printf %s "$stderr" >&2; exit "$code"`,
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
    path: installs ? "" : `${temp}/relay`,
    env: "",
    summary: "",
  });
  for (const tool of ["package/cuecard", "relay/cuecard", "bin/gh"]) chmodSync(join(temp, tool), 0o755);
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
    const { code, stdout, stderr } = await runScript(step.run, checkout, variables);
    log += stdout + stderr;
    if (code !== 0) return { failed: step.name, log, summary: read("summary") };
  }
  return { failed: undefined, log, summary: read("summary") };
}

function runScript(script, cwd, env) {
  const child = spawn("bash", ["--norc", "-e", "-c", script], { cwd, env, stdio: ["pipe", "pipe", "pipe", "pipe"] });
  const calls = child.stdio[3];
  createInterface(calls).on("line", async (line) => {
    const { stdout, stderr, code } = await startInProcess(line.split("\t"), { cwd, env: only(env) }).ended;
    calls.write(`${stdout}\0${stderr}\0${code}\0`);
  });
  return watch(child).ended;
}

export function pullRequest({ action = "synchronize", labels = [], label = undefined } = {}) {
  const head = { ref: "main", sha: "new", repo: { full_name: "ada/library" } };
  const request = { number: 7, head, labels: labels.map((name) => ({ name })) };
  return { event_name: "pull_request", event: { action, label: label && { name: label }, pull_request: request } };
}
