import { chmodSync } from "node:fs";
import { isBuiltin } from "node:module";
import { defineConfig } from "rolldown";
import { lazyNodeModules } from "./build/lazy-node-modules.js";
import { licenceNotices } from "./build/licence-notices.js";

/** Node spends longer on finding and linking a library than on running it, so those that a start needs go inside. */
const BUNDLED = [
  "commander",
  "hono/request",
  "hono/utils/mime",
  "js-base64",
  "js-yaml",
  "leven",
  "liquidjs",
  "quick-lru",
];

/** Each file costs a start too. A chunk has these and all that they import, less what an earlier chunk has. */
const CHUNKS = {
  // With the helpers, or one that HTTP shares with the command would bring the command into every server.
  core: /src[\\/](?:index\.ts$|framework[\\/]support[\\/])/,
  files: /src[\\/](?:library[\\/]load|delivery[\\/]marketplace[\\/]enable)\.ts$/,
  command: /src[\\/]apps[\\/]cli[\\/](?:run|commands[\\/]serve)\.ts$/,
};

export default defineConfig({
  input: {
    cli: "src/apps/cli/main.ts",
    index: "src/index.ts",
    testing: "src/framework/testing/index.ts",
    files: "src/delivery/files.ts",
    "import-hooks": "src/apps/cli/dev/module/import-hooks.ts",
    "dev-process": "src/apps/cli/dev/module/main.ts",
    keys: "src/framework/storage/keys.ts",
    usage: "src/operations/usage/index.ts",
    metrics: "src/operations/metrics/index.ts",
    redis: "src/framework/cluster/redis.ts",
  },
  external: (id, _, isResolved) => !isResolved && /^[\w@]/.test(id) && !isBuiltin(id) && !BUNDLED.includes(id),
  platform: "neutral",
  resolve: { mainFields: ["module", "main"] },
  plugins: [
    lazyNodeModules(),
    licenceNotices("THIRD-PARTY-NOTICES.txt"),
    // npm marks the command executable only when it links it, and each build makes the file anew.
    { name: "executable", writeBundle: () => chmodSync("dist/cli.js", 0o755) },
  ],
  output: {
    dir: "dist",
    chunkFileNames: "chunks/[name]-[hash].js",
    codeSplitting: { groups: Object.entries(CHUNKS).map(([name, test]) => ({ name, test })) },
    cleanDir: true,
    comments: false,
  },
});
