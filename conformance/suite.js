// Runs the official suite against a URL, and reads its reports.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { load } from "js-yaml";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const NODE_24 = here("suite/node_modules/node/bin/node");
const SUITE = here("suite/node_modules/@modelcontextprotocol/conformance");
const REVISIONS = ["2026-07-28", "2025-11-25"];
/** The suite runs these with a revision's requirements, and leaves it to us to score them. */
const BEYOND_REQUIRED = {
  "2026-07-28": {
    "schemas and headers": ["json-schema-2020-12", "http-header-validation", "http-custom-header-server-validation"],
    tasks: `lifecycle capability-negotiation wire-fields request-state-removal mrtr-input request-headers
      dispatch-and-envelope status-notifications required-task-error mrtr-composition`
      .split(/\s+/)
      .map((name) => `tasks-${name}`),
  },
  "2025-11-25": { "schemas and sessions": ["json-schema-2020-12", "server-session-lifecycle"] },
};
const SKILL_SCENARIOS = ["directory", "enumeration", "manifest"].map((name) => `sep-2640-skills-${name}`);
const CLIENT_SCENARIOS = ["no-prefetch", "verify-digest", "verify-size", "verify-frontmatter"].map(
  (name) => `sep-2640-client-${name}`,
);

/** Starts the fixture on a free port, unless `env` names one. */
export async function startFixture(env = {}) {
  const options = { env: { ...process.env, PORT: "0", ...env }, stdio: ["ignore", "pipe", "inherit"] };
  const child = spawn(process.execPath, [here("fixture.js")], options);
  const exited = once(child, "exit");
  const died = exited.then(() => Promise.reject(new Error("The fixture did not start")));
  const [url] = await Promise.race([once(createInterface(child.stdout), "line"), died]);
  return { url, stop: () => child.kill() && exited };
}

/** Runs the server scenarios, prints a line for each set, and says whether none failed. */
export async function runSuite(url, { isRequiredOnly = false } = {}) {
  const subject = ["server", "--url", url];
  const results = [];
  for (const revision of REVISIONS) {
    const { server: required } = load(await readFile(join(SUITE, "requirements", `${revision}.yaml`), "utf8"));
    const checks = await checksOf(subject, [["--requirements", revision]]);
    results.push(report(revision, required, checks));
    if (isRequiredOnly) continue;
    for (const [title, scenarios] of Object.entries(BEYOND_REQUIRED[revision])) {
      results.push(report(`${revision}, ${title}`, scenarios, checks, { maySkip: true }));
    }
  }
  if (isRequiredOnly) return results.every(Boolean);
  const eachSkillScenario = SKILL_SCENARIOS.map((scenario) => ["--scenario", scenario]);
  results.push(report("skills", SKILL_SCENARIOS, await checksOf(subject, eachSkillScenario)));
  return results.every(Boolean);
}

/** Runs the scenarios for a client of skills against `cuecard sync`, in the same way. */
export async function runClientSuite() {
  const command = `${process.execPath} ${here("client.js")}`;
  const runs = CLIENT_SCENARIOS.map((scenario) => ["--scenario", scenario]);
  return report("skills, as a client", CLIENT_SCENARIOS, await checksOf(["client", "--command", command], runs));
}

/** The checks of each scenario that ran, by the name of its report folder. */
async function checksOf(subject, runs) {
  const folder = await mkdtemp(join(tmpdir(), "cuecard-conformance-"));
  try {
    for (const args of runs) {
      // A failure shows in the reports, which say more than the exit code.
      const command = [join(SUITE, "dist/index.js"), ...subject, "--output-dir", folder, ...args];
      await promisify(execFile)(NODE_24, command, { maxBuffer: 2 ** 26 }).catch((error) =>
        console.error(error.stderr || error),
      );
    }
    const read = async (name) => [
      name.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, ""),
      JSON.parse(await readFile(join(folder, name, "checks.json"), "utf8")),
    ];
    return new Map(await Promise.all((await readdir(folder)).map(read)));
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** Prints each check that did not succeed, and then the totals. Says whether no scenario failed. */
function report(title, scenarios, checksByScenario, { maySkip = false } = {}) {
  const totals = { passed: 0, failed: 0, "partly skipped": 0, skipped: 0 };
  for (const scenario of scenarios) {
    const checks = (checksByScenario.get(scenario) ?? []).filter(({ status }) => status !== "INFO");
    for (const { status, id, errorMessage, details } of checks) {
      if (status !== "SUCCESS") console.log(`${scenario}: ${status} ${id} ${errorMessage ?? details?.message ?? ""}`);
    }
    if (checks.length === 0) console.log(`${scenario}: did not run`);
    totals[verdict(checks, maySkip)]++;
  }
  const shown = Object.entries(totals).filter(([name, count]) => count > 0 || name === "failed");
  console.log(`${title}: ${shown.map(([name, count]) => `${count} ${name}`).join(", ")}`);
  return totals.failed === 0;
}

/** A scenario passes only if it ran and every check succeeded. A warning fails it. */
function verdict(checks, maySkip) {
  const others = checks.filter(({ status }) => status !== "SUCCESS");
  if (checks.length > 0 && others.length === 0) return "passed";
  if (checks.length === 0 || !maySkip || others.some(({ status }) => status !== "SKIPPED")) return "failed";
  return others.length === checks.length ? "skipped" : "partly skipped";
}
