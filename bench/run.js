import { spawnSync } from "node:child_process";
import { scratchPath } from "./drivers/fixtures.js";
import { claimCores, killLaunched } from "./drivers/process.js";
import { measure } from "./measure.js";
import { HELP, readOptions, selectRows } from "./options.js";
import { writePage } from "./report/page.js";
import { printGaps, printProfile, printResult, printSummary, rowTitle } from "./report/terminal.js";
import { gap, verdicts } from "./report/verdicts.js";
import { SUITES } from "./suites/index.js";

const failures = [];

async function runSuite(suite, options) {
  const { ranked, ...timing } = { ...SUITES[suite], ...options.timing };
  const results = [];
  for (const row of selectRows(suite, options)) {
    console.log(`\n${suite}: ${rowTitle(row)}`);
    const profile = options.profile && row.servers.includes("cuecard") && scratchPath();
    const nodeFlags = profile ? ["--cpu-prof", "--cpu-prof-dir", profile] : [];
    try {
      const figures = await measure(row, { ...timing, nodeFlags });
      results.push({ row, figures, verdicts: verdicts({ row, figures }, results) });
      printResult(results.at(-1));
      if (profile) printProfile(profile, row);
    } catch (error) {
      console.error(`  Failed. ${error.message}`);
      failures.push({ suite, row });
    } finally {
      killLaunched();
    }
  }
  if (ranked && results.some(gap)) printGaps(results.sort((a, b) => gap(b) - gap(a)));
  if (options.write) writePage(results);
  return results;
}

async function main() {
  const options = readOptions();
  if (options.help) return console.log(HELP);
  const rows = options.suites.flatMap((suite) => selectRows(suite, options));
  if (rows.length === 0) throw new Error("No row matches these flags.");
  for (const program of ["taskset", "wrk", ...(rows.some((row) => row.feature?.redis) ? ["redis-server"] : [])]) {
    if (spawnSync(program, ["--version"]).error) throw new Error(`The benchmark needs ${program} on the PATH.`);
  }
  claimCores();

  const results = [];
  for (const suite of options.suites) results.push(...(await runSuite(suite, options)));
  printSummary(results, process.uptime());
  if (failures.length) {
    const titles = failures.map(({ suite, row }) => `\n  ${suite}: ${rowTitle(row)}`).join("");
    throw new Error(`These rows failed:${titles}`);
  }
}

// Leaving through exit() ends the processes that were started, and removes the scratch folder.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));
try {
  await main();
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
process.exit();
