import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { LongestFirst } from "./test/support/sequencer.js";

// No test speaks TLS, and Node 20 reads these certificates at each of the suite's many starts.
delete process.env.NODE_EXTRA_CA_CERTS;

// Tests import "cuecard" as users do, so they run against the build.
export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    tags: [{ name: "e2e", description: "Needs a browser, Redis or nginx." }],
    server: { deps: { external: [/\/dist\//] } },
    // Tests often wait for another process or a timer, so one worker would leave its core idle.
    maxWorkers: 2 * availableParallelism(),
    sequence: { sequencer: LongestFirst },
    // A worker loads the build and the libraries once, for all its files.
    isolate: false,
    // Tests make much short-lived garbage.
    execArgv: ["--min-semi-space-size=32", "--max-semi-space-size=32"],
    setupFiles: ["test/support/setup.ts"],
    onConsoleLog: (line) => !line.includes("oidc-provider"),
    // Some pages wait for a check that runs at low priority, and so comes last while the other workers are busy.
    expect: { poll: { timeout: 90_000, interval: 20 } },
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
